# Estimated data, in SI. Points count from the ground under the axle's centre; `side` is the left, and is mirrored.
# Each half is a rigid body. They meet at the cross beam's shear centre, in a joint with the beam's torsion and bending.
# The vehicle supplies the body `body` and the bushing `top_mount`.
format_version: 1
description: Twist-beam axle

bushings:
  pivot_bush: {stiffness: [1.6e6, 2.8e6, 1.3e6], angular_stiffness: [300, 300, 120], doubles_at: [5 mm, 4 mm, 4 mm], damping_time: 2 ms}
  cross_beam: {stiffness: [1e8, 1e8, 1e8], angular_stiffness: [4e5, 4e5, 2900], damping_time: 0.2 ms}
  hub: {stiffness: [5e7, 5e7, 5e7], angular_stiffness: [1.6e5, 1e6, 3e5], damping_time: 0.2 ms}   # bearing, bracket and arm

joints:
  cross_beam: {bodies: [left.arm, right.arm], at: [0.33, 0, 0.392], axis: [0, 1, 0], bushing: cross_beam}

bar: cross_beam

side:
  points:
    wheel_centre: [0, 0.82, 0.352]
    pivot: [0.52, 0.6, 0.375]
    spring_top: [0.03, 0.61, 0.56]
    spring_seat: [0.03, 0.61, 0.28]
    damper_top: [0.2, 0.62, 0.78]
    damper_bottom: [0.06, 0.66, 0.27]

  bodies:
    arm: {mass: 16, centre: [0.26, 0.5, 0.35], inertia: [0.75, 0.4, 1.1]}   # with half of the cross beam
    knuckle: {mass: 7, centre: [-0.02, 0.76, 0.352], inertia: [0.03, 0.045, 0.03]}   # hub carrier and caliper
    damper_rod: {mass: 1.4, rod: [damper_top, [0.144, 0.636, 0.576]]}

  joints:
    pivot: {bodies: [body, arm], at: pivot, axis: [-0.42, 1, 0], bushing: pivot_bush}   # angled against side-force oversteer
    hub: {bodies: [arm, knuckle], at: [0, 0.76, 0.352], bushing: hub}
    top_mount: {bodies: [body, damper_rod], at: damper_top, towards: damper_bottom, bushing: top_mount}

  springs:
    coil: {bodies: [body, arm], points: [spring_top, spring_seat], rate: 35 N/mm, preload: 3790}
    stops:   # rebound stop, free travel, jounce bumper: force against compression
      bodies: [damper_rod, arm]
      points: [damper_top, damper_bottom]
      curve: [[-0.1, -12000], [-0.092, -4000], [-0.084, -800], [-0.075, 0],
              [0.045, 0], [0.06, 450], [0.074, 1700], [0.086, 4600], [0.095, 11000], [0.101, 22000]]
      hysteresis: {share: 0.25, travel: 2 mm}

  damper: {bodies: [damper_rod, arm], points: [damper_top, damper_bottom]}

  wheel: {carrier: knuckle, centre: wheel_centre, mass: 33, spin_inertia: 2.0, transverse_inertia: 1.15, toe: 0.15 deg, camber: -1 deg}
