# Estimated data, in SI. Points count from the ground under the axle's centre; `side` is the left, and is mirrored.
# The vehicle supplies the body `body`. The drag link's ball sits where wrap and bounce move it least.
format_version: 1
description: Steered truck axle on leaf springs, guided by tables, with a drag link and a tie rod

bushings:
  ball_joint: {stiffness: [8e7, 8e7, 8e7], angular_stiffness: [10, 10, 10], damping_time: 0.5 ms}
  steering_gear: {stiffness: [0, 0, 2e7], damping_time: 5 ms}   # for a second steered axle; the first is on the column

points:
  pitman: [0.89, 0.6, 0.625]

bodies:
  beam: {mass: 290, centre: [0, 0, 0.45], inertia: [85, 5, 85]}   # with the moving part of the springs
  pitman: {mass: 8, centre: pitman, radius: 0.1}   # the end of the arm, on a straight path

joints:
  gear: {type: prismatic, bodies: [body, pitman], at: pitman, axis: [1, 0, 0], bushing: steering_gear}

links:
  drag_link: {bodies: [pitman, left.knuckle], points: [pitman, left.steering_arm], mass: 10, bushings: [ball_joint, ball_joint]}
  tie_rod: {bodies: [left.knuckle, right.knuckle], points: [left.track_arm, right.track_arm], mass: 14, bushings: [ball_joint, ball_joint]}

guide:
  body: beam
  at: [0, 0, 0.6]   # the roll centre
  stiffness: {forward: 1e8, lateral: 1.2e7, wrap: 1.5e6, steer: 3.5e7, roll: 3e5}
  bounce:
    forward: {values: [[-0.15, 0.0132], [-0.075, 0.0033], [0, 0], [0.075, 0.0033], [0.15, 0.0132]], interpolation: spline}
  roll:
    steer: [[-0.2, -0.003], [0.2, 0.003]]

steering:
  joint: gear
  travel: 13 mm/rad
  lock: 750 deg
  column_stiffness: 150 N.m/rad
  damping: 3 N.m.s/rad
  friction: 5 N.m
  hand_wheel_inertia: 0.12
  assist: [[0, 0], [1, 6], [2, 22], [3, 55], [4, 110], [6, 260], [10, 380]]

side:
  points:
    wheel_centre: [0, 1.03, 0.509]
    steering_arm: [0.04, 0.6, 0.625]   # ahead of the kingpin, which gives the same lock both ways
    track_arm: [-0.24, 0.835, 0.42]

  bodies:
    knuckle: {mass: 45, centre: [-0.02, 0.92, 0.51], inertia: [1.1, 1.3, 1.1]}   # with the caliper

  joints:
    kingpin: {type: revolute, bodies: [beam, knuckle], at: [0, 0.88, 0.509], axis: [-0.052, -0.105, 1]}

  springs:
    leaf:
      bodies: [body, beam]
      points: [[0, 0.42, 1.1], [0, 0.42, 0.6]]
      rate: 270 N/mm
      preload: 24.9 kN
      curve: [[0, 0], [0.075, 0], [0.09, 8e3], [0.1, 25e3], [0.11, 70e3]]   # the bump stop
      friction: {force: 400 N, share: 3 %, travel: 3 mm}

  damper: {bodies: [body, beam], points: [[0.12, 0.55, 1.15], [0.12, 0.55, 0.5]]}

  wheel: {carrier: knuckle, centre: wheel_centre, mass: 145, spin_inertia: 14, transverse_inertia: 7.8, toe: 0.03 deg}
