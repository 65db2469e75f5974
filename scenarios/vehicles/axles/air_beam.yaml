# Estimated data, in SI. Points count from the ground under the axle's centre; `side` is the left, and is mirrored.
# The unit supplies the body `body`. All such axles of a unit are in one air circuit, and so share the load equally.
format_version: 1
description: Trailer axle with dual tires, on air springs, guided by tables

bodies:
  beam: {mass: 330, centre: [0.05, 0, 0.52], inertia: [110, 22, 128]}   # with the trailing arms

guide:
  body: beam
  at: [0, 0, 0.6]   # the roll centre
  stiffness: {forward: 5e7, lateral: 1.5e7, wrap: 3e6, steer: 2e7, roll: 1.2e6}
  bounce:
    wrap: [[-0.2, -0.1], [0.2, 0.1]]   # the arms pivot ahead, so braking pulls the frame down
  roll:
    steer: [[-0.2, 0.012], [0.2, -0.012]]

side:
  air_spring: {bodies: [body, beam], points: [[0, 0.55, 1.1], [0, 0.55, 0.6]], area: 0.07, height: 0.25, circuit: rear}

  springs:
    stops:
      bodies: [body, beam]
      points: [[0, 0.55, 1.1], [0, 0.55, 0.6]]
      curve: [[-0.14, -60e3], [-0.12, 0], [0.08, 0], [0.095, 20e3], [0.11, 110e3]]

  damper: {bodies: [body, beam], points: [[0.15, 0.6, 1.05], [0.15, 0.6, 0.4]]}

  wheel: {carrier: beam, centre: [0, 0.93, 0.52], dual: 0.35, mass: 240, spin_inertia: 26, transverse_inertia: 20}
