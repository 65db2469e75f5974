# Estimated data, in SI. Points count from the ground under the axle's centre; `side` is the left, and is mirrored.
# The vehicle supplies the body `body`, and names as `partner` a tandem_leading 1.35 m ahead, which has the rockers.
# The rods are parallel, so braking moves no load between the two axles. Sloping rods would.
format_version: 1
description: Rear axle of a tandem, with dual tires, guided by a V-link and two torque rods

bushings:
  rod_eye: {stiffness: [6e7, 6e7, 2e7], angular_stiffness: [2500, 2500, 1200], damping_time: 2 ms}

bodies:
  beam: {mass: 580, centre: [0, 0, 0.52], inertia: [140, 22, 140]}

drive_reaction: beam

side:
  points:
    upper_frame: [0.58, 0.38, 0.86]
    upper_axle: [0, 0.04, 0.86]
    lower_frame: [0.58, 0.5, 0.33]
    lower_axle: [0, 0.5, 0.33]

  links:
    upper_rod: {bodies: [body, beam], points: [upper_frame, upper_axle], mass: 15, radius: 30 mm, bushings: [rod_eye, rod_eye]}
    lower_rod: {bodies: [body, beam], points: [lower_frame, lower_axle], mass: 15, radius: 30 mm, bushings: [rod_eye, rod_eye]}

  springs:
    leaf:   # one half of the inverted leaf spring
      bodies: [partner.rocker, beam]
      points: [[0, 0.52, 0.95], [0, 0.52, 0.6]]
      rate: 750 N/mm
      preload: 25.6 kN
      friction: {force: 500 N, share: 5 %, travel: 3 mm}
    stops:
      bodies: [body, beam]
      points: [[0, 0.45, 1.3], [0, 0.45, 0.65]]
      curve: [[-0.18, -60e3], [-0.16, 0], [0.1, 0], [0.115, 20e3], [0.13, 110e3]]

  damper: {bodies: [body, beam], points: [[0.15, 0.48, 1.1], [0.15, 0.48, 0.4]]}

  wheel: {carrier: beam, centre: [0, 0.915, 0.522], dual: 0.35, mass: 260, spin_inertia: 27, transverse_inertia: 21}
