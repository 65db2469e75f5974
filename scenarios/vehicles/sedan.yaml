# Estimated data for a mid-size, rear-drive sedan with its driver. It is no real car, and nothing here was measured.
# SI units. x forward, y left, z up, from the ground under the front axle, with the car standing.
# `friction`, `relaxation`, `hydraulic` and `hysteresis`, here and in the axles, act only if the scenario switches them on.
format_version: 1
description: Mid-size sedan with MacPherson front and five-link rear axle

parameters: {wheelbase: 2.76 m, width: 1.8 m}

rolling_radius: 0.306
aerodynamics:   # about the body's mass centre
  area: 2.24
  length: wheelbase
  drag: [[0, 0.29], [10 deg, 0.31], [20 deg, 0.34], [30 deg, 0.35], [60 deg, 0.2], [90 deg, 0]]
  side: [[0, 0], [30 deg, 1.1], [60 deg, 1.7], [90 deg, 1.8]]
  lift: [[0, 0], [10 deg, 0.08], [30 deg, 0.5], [90 deg, 0.6]]
  roll: [[0, 0], [30 deg, -0.05], [90 deg, -0.08]]
  pitch: [[0, 0], [30 deg, -0.02], [90 deg, 0]]
  yaw: [[0, 0], [20 deg, 0.19], [30 deg, 0.22], [60 deg, 0.2], [90 deg, 0.1]]
seat: [-1.5, 0.38, 0.3]   # the driver's seat rail

bushings:
  ball_joint:
    stiffness: [5e7, 5e7, 5e7]
    damping_time: 0.2 ms
    friction: {torque: 1 N.m, coefficient: 0.04, radius: 12 mm, presliding: 0.3 deg}
  booted_ball_joint:
    stiffness: [3e7, 3e7, 3e7]
    angular_stiffness: [3, 3, 3]
    damping_time: 0.3 ms
    friction: {torque: 1.5 N.m, coefficient: 0.04, radius: 13 mm, presliding: 0.3 deg}
  bar_mount: {stiffness: [3e6, 3e6, 3e5], angular_stiffness: [100, 100, 15]}
  drop_link_eye: {stiffness: [3e6, 3e6, 5e5], angular_stiffness: [15, 15, 10]}
  top_mount:
    stiffness: [3e6, 3e6, 1e6]
    angular_stiffness: [250, 250, 150]
    doubles_at: [3 mm, 3 mm, 8 mm]
    relaxation: {branches: [[2 Hz, 0.2], [20 Hz, 0.3]], damping_time: 0.2 ms}
  engine_mount:
    stiffness: [3e5, 2e5, 3.2e5]
    doubles_at: [8 mm, 8 mm, 12 mm]
    damping_time: 3 ms
    hydraulic: {stiffness: 3e5, frequency: 12 Hz, damping_ratio: 0.25, damping_time: 0.5 ms}
  gearbox_mount:
    stiffness: [8e4, 1.2e5, 1.6e5]
    doubles_at: [8 mm, 8 mm, 12 mm]
    damping_time: 3 ms
    relaxation: {branches: [[2 Hz, 0.2], [20 Hz, 0.4]], damping_time: 0.5 ms}

bodies:
  body:     # trimmed, with driver and fuel; the same mass properties as bodies/sedan_frame.yaml
    mass: 1032
    centre: [-1.566, 0, 0.583]
    inertia: [521, 1324, 1569]
    products: [0, -39, 0]
    flexible: {file: sedan_frame, damping_ratio: 0.03}
  engine:   # with gearbox
    mass: 190
    centre: [-0.2, 0, 0.48]
    inertia: [8, 22, 19]

joints:
  gearbox_mount: {bodies: [body, engine], at: [-1.0, 0, 0.3], bushing: gearbox_mount}

payloads:
  luggage: {at: [-3.15, 0, 0.6], mass: 0}

axles:
  front:
    extends: macpherson
    corners: [fl, fr]
    brake_gain: 22 N.m/bar
  rear:
    extends: five_link
    origin: [-wheelbase, 0, 0]
    corners: [rl, rr]
    brake_gain: 9 N.m/bar
    drive_share: 1
