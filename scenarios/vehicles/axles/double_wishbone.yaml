# Estimated data, in SI. Points count from the ground under the axle's centre; `side` is the left, and is mirrored.
# The vehicle supplies the bodies `body` and `engine` and the bushings that are not listed here.
format_version: 1
description: Double-wishbone axle with high upper arms, on a subframe with the rack behind the wheel centres

bushings:
  subframe_mount: {stiffness: [7e6, 8e6, 7e6], angular_stiffness: [600, 600, 250], doubles_at: [2 mm, 2 mm, 2 mm]}
  handling_bush: {stiffness: [1.2e7, 1.2e7, 8e5], angular_stiffness: [300, 300, 80], doubles_at: [1.5 mm, 1.5 mm, 4 mm]}
  comfort_bush: {stiffness: [1.6e6, 1.6e6, 3e5], angular_stiffness: [100, 100, 50], doubles_at: [5 mm, 5 mm, 6 mm], damping_time: 4 ms}
  upper_bush: {stiffness: [4e6, 4e6, 6e5], angular_stiffness: [120, 120, 30], doubles_at: [2 mm, 2 mm, 3 mm]}
  bar: {angular_stiffness: [0, 0, 2400], damping_time: 0.1 ms}

bodies:
  subframe: {mass: 30, centre: [-0.08, 0, 0.27], inertia: [3.4, 2.4, 5.6]}
  rack: {mass: 5, rod: [[-0.15, -0.4, 0.3], [-0.15, 0.4, 0.3]]}

joints:
  rack: {type: prismatic, bodies: [subframe, rack], at: [-0.15, 0, 0.3], axis: [0, 1, 0]}
  bar: {type: revolute, bodies: [left.bar, right.bar], at: [0.3, 0, 0.36], axis: [0, 1, 0], bushing: bar}

steering:
  joint: rack
  travel: -8.6 mm/rad
  lock: 500 deg
  column_stiffness: 90 N.m/rad
  damping: 0.5 N.m.s/rad
  friction: 1 N.m
  assist:   # against the column's torque, at three speeds
    columns: [0, 30 km/h, 100 km/h]
    values: [[0, 0, 0, 0], [1, 4, 2.6, 1.6], [2, 14, 7, 3.8], [3, 32, 14, 7], [4, 60, 25, 11], [6, 105, 60, 25], [10, 120, 105, 65]]
bar: bar
drive_reaction: engine

side:
  points:
    wheel_centre: [0, 0.82, 0.352]
    lower_ball: [0.012, 0.775, 0.2]
    lower_front: [0.03, 0.38, 0.215]
    lower_rear: [-0.33, 0.4, 0.228]
    upper_ball: [-0.035, 0.685, 0.66]
    upper_front: [0.09, 0.45, 0.638]
    upper_rear: [-0.16, 0.45, 0.622]
    tie_rod_inner: [-0.15, 0.4, 0.298]
    tie_rod_outer: [-0.14, 0.726, 0.3]
    damper_top: [-0.02, 0.54, 0.84]
    damper_bottom: [0.01, 0.675, 0.21]
    bar_mount: [0.3, 0.42, 0.36]
    bar_end: [0.05, 0.62, 0.36]
    drop_link_bottom: [0.05, 0.63, 0.21]

  bodies:
    lower_arm: {mass: 6, centre: [-0.07, 0.52, 0.213], inertia: [0.07, 0.06, 0.125]}
    upper_arm: {mass: 1.8, centre: [-0.035, 0.54, 0.64], inertia: [0.01, 0.011, 0.02]}
    knuckle: {mass: 15, centre: [0.01, 0.75, 0.38], inertia: [0.28, 0.3, 0.08]}   # with caliper
    damper_rod: {mass: 2.5, rod: [damper_top, [-0.008, 0.594, 0.588]], radius: 0.03}
    bar: {mass: 2.6, centre: [0.27, 0.35, 0.36], inertia: [0.095, 0.011, 0.105]}

  joints:
    subframe_front: {bodies: [body, subframe], at: [0.42, 0.45, 0.38], bushing: subframe_mount}
    subframe_rear: {bodies: [body, subframe], at: [-0.48, 0.45, 0.28], bushing: subframe_mount}
    engine_mount: {bodies: [subframe, engine], at: [0.3, 0.36, 0.55], bushing: engine_mount}
    lower_front: {bodies: [subframe, lower_arm], at: lower_front, towards: lower_rear, bushing: handling_bush}
    lower_rear: {bodies: [subframe, lower_arm], at: lower_rear, towards: lower_front, bushing: comfort_bush}
    upper_front: {bodies: [body, upper_arm], at: upper_front, towards: upper_rear, bushing: upper_bush}
    upper_rear: {bodies: [body, upper_arm], at: upper_rear, towards: upper_front, bushing: upper_bush}
    lower_ball: {bodies: [lower_arm, knuckle], at: lower_ball, bushing: ball_joint}
    upper_ball: {bodies: [upper_arm, knuckle], at: upper_ball, bushing: ball_joint}
    top_mount: {bodies: [body, damper_rod], at: damper_top, towards: damper_bottom, bushing: top_mount}
    bar_mount: {bodies: [subframe, bar], at: bar_mount, axis: [0, 1, 0], bushing: bar_mount}

  links:
    tie_rod: {bodies: [rack, knuckle], points: [tie_rod_inner, tie_rod_outer], mass: 1.1, bushings: [booted_ball_joint, ball_joint]}
    drop_link: {bodies: [bar, lower_arm], points: [bar_end, drop_link_bottom], mass: 0.35, bushings: [drop_link_eye, ball_joint]}

  springs:
    coil: {bodies: [body, lower_arm], points: [damper_top, damper_bottom], rate: 58 N/mm, preload: 6320}
    stops:   # rebound stop, free travel, jounce bumper: force against compression
      bodies: [damper_rod, lower_arm]
      points: [damper_top, damper_bottom]
      curve: [[-0.082, -16000], [-0.075, -5500], [-0.068, -1100], [-0.06, 0],
              [0.032, 0], [0.043, 600], [0.054, 2300], [0.064, 6200], [0.071, 14000], [0.076, 28000]]
      hysteresis: {share: 0.25, travel: 2 mm}

  damper: {bodies: [damper_rod, lower_arm], points: [damper_top, damper_bottom]}

  wheel: {carrier: knuckle, centre: wheel_centre, mass: 36, spin_inertia: 2.1, transverse_inertia: 1.2, toe: 0.1 deg, camber: -0.4 deg}
