# Estimated data, in SI. Points count from the ground under the axle's centre; `side` is the left, and is mirrored.
# The pivots' axis is swept by 10°. With both at the same x and z, the arm is a pure trailing arm.
# The vehicle supplies the body `body` and the bushings that are not listed here.
format_version: 1
description: Semi-trailing-arm axle with an anti-roll bar

bushings:
  pivot_bush: {stiffness: [3.5e6, 3.5e6, 1e6], angular_stiffness: [300, 300, 70], doubles_at: [3 mm, 3 mm, 4 mm]}
  bar: {angular_stiffness: [0, 0, 750], damping_time: 0.1 ms}

joints:
  bar: {type: revolute, bodies: [left.bar, right.bar], at: [-0.2, 0, 0.45], axis: [0, 1, 0], bushing: bar}

bar: bar

side:
  points:
    wheel_centre: [0, 0.82, 0.352]
    pivot_outer: [0.45, 0.66, 0.355]
    pivot_inner: [0.372, 0.22, 0.365]
    spring_top: [0.03, 0.6, 0.56]
    spring_seat: [0.03, 0.6, 0.28]
    damper_top: [0.12, 0.62, 0.78]
    damper_bottom: [0.05, 0.67, 0.27]
    bar_mount: [-0.2, 0.42, 0.45]
    bar_end: [0.08, 0.6, 0.45]
    drop_link_bottom: [0.08, 0.61, 0.3]

  bodies:
    arm: {mass: 19, centre: [0.13, 0.62, 0.34], inertia: [0.45, 0.5, 0.85]}   # with hub carrier and caliper
    damper_rod: {mass: 1.4, rod: [damper_top, [0.092, 0.64, 0.576]]}
    bar: {mass: 1.5, centre: [-0.16, 0.36, 0.45], inertia: [0.055, 0.008, 0.062]}

  joints:
    pivot_outer: {bodies: [body, arm], at: pivot_outer, towards: pivot_inner, bushing: pivot_bush}
    pivot_inner: {bodies: [body, arm], at: pivot_inner, towards: pivot_outer, bushing: pivot_bush}
    top_mount: {bodies: [body, damper_rod], at: damper_top, towards: damper_bottom, bushing: top_mount}
    bar_mount: {bodies: [body, bar], at: bar_mount, axis: [0, 1, 0], bushing: bar_mount}

  links:
    drop_link: {bodies: [bar, arm], points: [bar_end, drop_link_bottom], mass: 0.3, bushings: [drop_link_eye, ball_joint]}

  springs:
    coil: {bodies: [body, arm], points: [spring_top, spring_seat], rate: 41 N/mm, preload: 4180}
    stops:   # rebound stop, free travel, jounce bumper: force against compression
      bodies: [damper_rod, arm]
      points: [damper_top, damper_bottom]
      curve: [[-0.1, -12000], [-0.092, -4000], [-0.084, -800], [-0.075, 0],
              [0.045, 0], [0.06, 450], [0.074, 1700], [0.086, 4600], [0.095, 11000], [0.101, 22000]]

  damper: {bodies: [damper_rod, arm], points: [damper_top, damper_bottom]}

  wheel: {carrier: arm, centre: wheel_centre, mass: 33, spin_inertia: 2.0, transverse_inertia: 1.15, toe: 0.15 deg, camber: -1 deg}
