# Estimated data, in SI. Points count from the ground under the axle's centre; `side` is the left, and is mirrored.
# The vehicle supplies the body `body` and the bushings that are not listed here.
format_version: 1
description: Five-link axle on a subframe that carries the differential

bushings:
  subframe_mount:
    stiffness: [7e5, 2.5e6, 1.2e6]
    angular_stiffness: [400, 400, 150]
    doubles_at: [5 mm, 3 mm, 6 mm]
    damping_time: 2.5 ms
    relaxation: {branches: [[2 Hz, 0.2], [20 Hz, 0.5]], damping_time: 0.4 ms}
  lateral_bush:
    stiffness: [1e7, 1e7, 6e5]
    angular_stiffness: [60, 60, 35]
    doubles_at: [1.2 mm, 1.2 mm, 4 mm]
    relaxation: {branches: [[2 Hz, 0.15], [20 Hz, 0.2]], damping_time: 0.2 ms}
  trailing_bush:
    stiffness: [2.2e6, 2.2e6, 3e5]
    angular_stiffness: [50, 50, 30]
    doubles_at: [3 mm, 3 mm, 5 mm]
    damping_time: 1.5 ms
    relaxation: {branches: [[2 Hz, 0.15], [20 Hz, 0.3]], damping_time: 0.3 ms}
  damper_mount:
    stiffness: [1.5e6, 1.5e6, 8e5]
    angular_stiffness: [3000, 3000, 100]
    doubles_at: [3 mm, 3 mm, 6 mm]
    relaxation: {branches: [[2 Hz, 0.2], [20 Hz, 0.3]], damping_time: 0.2 ms}
  bar: {angular_stiffness: [0, 0, 330], damping_time: 0.1 ms}

bodies:
  subframe: {mass: 55, centre: [-0.03, 0, 0.3], inertia: [3.2, 2.8, 5.4]}

joints:
  bar: {type: revolute, bodies: [left.bar, right.bar], at: [-0.33, 0, 0.37], axis: [0, 1, 0], bushing: bar}

bar: bar
drive_reaction: subframe

side:
  points:
    wheel_centre: [0, 0.755, 0.293]
    spring_link_inner: [-0.16, 0.24, 0.205]
    spring_link_outer: [-0.06, 0.69, 0.175]
    trailing_inner: [0.33, 0.42, 0.235]
    trailing_outer: [0.05, 0.685, 0.165]
    camber_inner: [-0.06, 0.38, 0.416]
    camber_outer: [-0.02, 0.67, 0.42]
    leading_inner: [0.24, 0.44, 0.417]
    leading_outer: [0.04, 0.665, 0.415]
    toe_inner: [-0.25, 0.28, 0.292]
    toe_outer: [-0.165, 0.69, 0.275]
    spring_top: [-0.095, 0.52, 0.48]
    spring_seat: [-0.091, 0.55, 0.1843]
    damper_top: [-0.09, 0.56, 0.74]
    damper_bottom: [-0.07, 0.65, 0.24]
    bar_mount: [-0.33, 0.4, 0.37]
    bar_end: [-0.12, 0.62, 0.37]
    drop_link_bottom: [-0.12, 0.64, 0.22]

  bodies:
    knuckle: {mass: 11, centre: [-0.02, 0.68, 0.29], inertia: [0.13, 0.16, 0.08]}   # with caliper and damper tube
    damper_rod: {mass: 1.2, rod: [damper_top, [-0.082, 0.596, 0.54]]}
    bar: {mass: 1.1, centre: [-0.3, 0.36, 0.37], inertia: [0.04, 0.004, 0.043]}

  joints:
    subframe_front: {bodies: [body, subframe], at: [0.4, 0.52, 0.3], bushing: subframe_mount}
    subframe_rear: {bodies: [body, subframe], at: [-0.4, 0.46, 0.44], bushing: subframe_mount}
    top_mount: {bodies: [body, damper_rod], at: damper_top, towards: damper_bottom, bushing: damper_mount}
    bar_mount: {bodies: [subframe, bar], at: bar_mount, axis: [0, 1, 0], bushing: bar_mount}

  links:
    spring_link: {bodies: [subframe, knuckle], points: [spring_link_inner, spring_link_outer], mass: 3.0, radius: 0.04, bushings: [lateral_bush, lateral_bush]}
    trailing_link: {bodies: [subframe, knuckle], points: [trailing_inner, trailing_outer], mass: 1.0, bushings: [trailing_bush, ball_joint]}
    camber_link: {bodies: [subframe, knuckle], points: [camber_inner, camber_outer], mass: 1.0, bushings: [lateral_bush, ball_joint]}
    leading_link: {bodies: [subframe, knuckle], points: [leading_inner, leading_outer], mass: 0.8, bushings: [trailing_bush, ball_joint]}
    toe_link: {bodies: [subframe, knuckle], points: [toe_inner, toe_outer], mass: 0.9, bushings: [lateral_bush, ball_joint]}
    drop_link: {bodies: [bar, knuckle], points: [bar_end, drop_link_bottom], mass: 0.25, bushings: [drop_link_eye, ball_joint]}

  springs:
    coil: {bodies: [body, spring_link], points: [spring_top, spring_seat], rate: 50 N/mm, preload: 4850}
    stops:   # rebound stop, free travel, jounce bumper: force against compression
      bodies: [damper_rod, knuckle]
      points: [damper_top, damper_bottom]
      curve: [[-0.11, -9000], [-0.1, -3000], [-0.09, -600], [-0.08, 0],
              [0.04, 0], [0.055, 300], [0.07, 1200], [0.083, 3300], [0.092, 8000], [0.098, 16000]]
      hysteresis: {share: 0.25, travel: 2 mm}

  damper: {bodies: [damper_rod, knuckle], points: [damper_top, damper_bottom]}

  wheel: {carrier: knuckle, centre: wheel_centre, mass: 25, spin_inertia: 1.1, transverse_inertia: 0.62, toe: 0.22 deg, camber: -1.2 deg}
