# Estimated data, in SI. Points count from the ground under the axle's centre; `side` is the left, and is mirrored.
# The vehicle supplies the bodies `body` and `engine` and the bushings that are not listed here.
format_version: 1
description: MacPherson strut axle on a subframe, with rack steering

bushings:
  subframe_mount:
    stiffness: [6e6, 6e6, 6e6]
    angular_stiffness: [500, 500, 200]
    doubles_at: [2 mm, 2 mm, 2 mm]
    relaxation: {branches: [[2 Hz, 0.15], [20 Hz, 0.2]], damping_time: 0.2 ms}
  handling_bush:
    stiffness: [8e6, 8e6, 6e5]
    angular_stiffness: [250, 250, 60]
    doubles_at: [1.5 mm, 1.5 mm, 4 mm]
    relaxation: {branches: [[2 Hz, 0.15], [20 Hz, 0.2]], damping_time: 0.2 ms}
  comfort_bush:   # hydraulic
    stiffness: [7e5, 9e5, 2e5]
    angular_stiffness: [80, 80, 40]
    doubles_at: [6 mm, 6 mm, 6 mm]
    damping_time: 5 ms
    relaxation: {branches: [[2 Hz, 0.15], [20 Hz, 1.2]], damping_time: 0.5 ms}
  bar: {angular_stiffness: [0, 0, 1000], damping_time: 0.1 ms}

bodies:
  subframe: {mass: 22, centre: [-0.03, 0, 0.24], inertia: [2.4, 1.7, 4.0]}
  rack: {mass: 4, rod: [[0.15, -0.34, 0.252], [0.15, 0.34, 0.252]]}

joints:
  rack: {type: prismatic, bodies: [subframe, rack], at: [0.15, 0, 0.252], axis: [0, 1, 0]}
  bar: {type: revolute, bodies: [left.bar, right.bar], at: [-0.3, 0, 0.3], axis: [0, 1, 0], bushing: bar}

steering:
  joint: rack
  travel: 8.6 mm/rad
  column_stiffness: 75 N.m/rad
  damping: 0.4 N.m.s/rad
  friction: 0.8 N.m
  assist:   # against the column's torque, at three speeds
    columns: [0, 30 km/h, 100 km/h]
    values: [[0, 0, 0, 0], [1, 3, 2, 1.2], [2, 10, 5, 2.8], [3, 24, 10, 5], [4, 45, 18, 8], [6, 80, 45, 18], [10, 90, 80, 50]]
bar: bar
drive_reaction: engine

side:
  points:
    wheel_centre: [0, 0.76, 0.293]
    ball_joint: [0.008, 0.715, 0.17]
    arm_front: [0.01, 0.36, 0.183]
    arm_rear: [-0.32, 0.37, 0.198]
    strut_top: [-0.045, 0.575, 0.81]
    strut_guide: [-0.022, 0.6, 0.59]
    strut_bottom: [0.0, 0.6239, 0.38]
    spring_seat: [-0.0285, 0.625, 0.61]
    tie_rod_inner: [0.15, 0.34, 0.252]
    tie_rod_outer: [0.134, 0.745, 0.2394]
    bar_mount: [-0.3, 0.4, 0.3]
    bar_end: [-0.06, 0.56, 0.3]
    drop_link_top: [-0.07, 0.58, 0.56]

  bodies:
    arm: {mass: 3.2, centre: [-0.08, 0.48, 0.183], inertia: [0.03, 0.028, 0.056]}
    knuckle: {mass: 14, centre: [-0.005, 0.675, 0.35], inertia: [0.32, 0.33, 0.07]}   # with caliper and strut tube
    strut_rod: {mass: 2.5, rod: [strut_top, strut_guide], radius: 0.03}                 # with the upper spring seat
    bar: {mass: 1.8, centre: [-0.27, 0.33, 0.3], inertia: [0.06, 0.007, 0.066]}

  joints:
    subframe_front: {bodies: [body, subframe], at: [0.38, 0.42, 0.36], bushing: subframe_mount}
    subframe_rear: {bodies: [body, subframe], at: [-0.45, 0.42, 0.24], bushing: subframe_mount}
    engine_mount: {bodies: [subframe, engine], at: [0.0, 0.27, 0.37], bushing: engine_mount}
    arm_front: {bodies: [subframe, arm], at: arm_front, towards: arm_rear, bushing: handling_bush}
    arm_rear: {bodies: [subframe, arm], at: arm_rear, towards: arm_front, bushing: comfort_bush}
    ball_joint: {bodies: [arm, knuckle], at: ball_joint, bushing: ball_joint}
    top_mount: {bodies: [body, strut_rod], at: strut_top, towards: strut_bottom, bushing: top_mount}
    strut: {type: cylindrical, bodies: [knuckle, strut_rod], at: strut_guide, towards: strut_top}
    bar_mount: {bodies: [subframe, bar], at: bar_mount, axis: [0, 1, 0], bushing: bar_mount}

  links:
    tie_rod: {bodies: [rack, knuckle], points: [tie_rod_inner, tie_rod_outer], mass: 0.9, bushings: [booted_ball_joint, ball_joint]}
    drop_link: {bodies: [bar, knuckle], points: [bar_end, drop_link_top], mass: 0.4, bushings: [drop_link_eye, ball_joint]}

  springs:
    coil: {bodies: [strut_rod, knuckle], points: [strut_top, spring_seat], rate: 26 N/mm, preload: 3470}
    stops:   # rebound stop, free travel, jounce bumper: force against compression
      bodies: [strut_rod, knuckle]
      points: [strut_top, strut_bottom]
      curve: [[-0.1, -9000], [-0.09, -3000], [-0.08, -600], [-0.07, 0],
              [0.035, 0], [0.05, 350], [0.065, 1300], [0.078, 3500], [0.087, 8000], [0.093, 16000]]
      hysteresis: {share: 0.25, travel: 2 mm}

  damper: {bodies: [strut_rod, knuckle], points: [strut_top, strut_bottom]}

  wheel: {carrier: knuckle, centre: wheel_centre, mass: 26, spin_inertia: 1.15, transverse_inertia: 0.65, toe: 0.03 deg, camber: -0.5 deg}
