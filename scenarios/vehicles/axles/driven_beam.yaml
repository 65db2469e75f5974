# Estimated data, in SI. Points count from the ground under the axle's centre; `side` is the left, and is mirrored.
# The vehicle supplies the body `body`.
format_version: 1
description: Driven truck axle with dual tires, on two-stage leaf springs, guided by tables

bodies:
  beam: {mass: 630, centre: [0, 0, 0.51], inertia: [150, 22, 150]}

guide:
  body: beam
  at: [0, 0, 0.72]   # the roll centre
  stiffness: {forward: 6e7, lateral: 2e7, wrap: 1.5e6, steer: 3e7, roll: 5e5}
  roll:
    steer: [[-0.2, 0.008], [0.2, -0.008]]

drive_reaction: beam

side:
  springs:
    leaf:
      bodies: [body, beam]
      points: [[0, 0.5, 1.22], [0, 0.5, 0.72]]
      rate: 350 N/mm
      preload: 32.3 kN
      curve: [[-0.1, 0], [-0.04, 0], [0.07, 49.5e3], [0.085, 75e3], [0.1, 170e3]]   # the helper spring, then the bump stop
      friction: {force: 600 N, share: 5 %, travel: 3 mm}

  damper: {bodies: [body, beam], points: [[-0.15, 0.48, 1.1], [-0.15, 0.48, 0.4]]}

  wheel: {carrier: beam, centre: [0, 0.915, 0.51], dual: 0.35, mass: 260, spin_inertia: 27, transverse_inertia: 21}
