# Estimated data for a mid-size, front-drive SUV with its driver. It is no real car, and nothing here was measured.
# SI units. x forward, y left, z up, from the ground under the front axle, with the car standing.
format_version: 1
description: Mid-size SUV with double-wishbone front and twist-beam rear axle

parameters: {wheelbase: 2.82 m, width: 1.92 m}

tire: 235_60R18
damper: suv
rolling_radius: 0.361
aerodynamics:   # about the body's mass centre
  area: 2.75
  length: wheelbase
  drag: [[0, 0.35], [10 deg, 0.38], [20 deg, 0.42], [30 deg, 0.43], [60 deg, 0.25], [90 deg, 0]]
  side: [[0, 0], [30 deg, 1.3], [60 deg, 1.9], [90 deg, 2]]
  lift: [[0, 0.05], [10 deg, 0.12], [30 deg, 0.5], [90 deg, 0.6]]
  roll: [[0, 0], [30 deg, -0.08], [90 deg, -0.12]]
  yaw: [[0, 0], [20 deg, 0.15], [30 deg, 0.18], [60 deg, 0.16], [90 deg, 0.05]]
seat: [-1.4, 0.4, 0.45]   # the driver's seat rail

bushings:
  ball_joint:
    stiffness: [6e7, 6e7, 6e7]
    damping_time: 0.2 ms
    friction: {torque: 1.2 N.m, coefficient: 0.04, radius: 14 mm, presliding: 0.3 deg}
  booted_ball_joint: {stiffness: [3.5e7, 3.5e7, 3.5e7], angular_stiffness: [3, 3, 3], damping_time: 0.3 ms}
  bar_mount: {stiffness: [5e6, 5e6, 4e5], angular_stiffness: [150, 150, 20]}
  drop_link_eye: {stiffness: [6e6, 6e6, 6e5], angular_stiffness: [15, 15, 10]}
  top_mount: {stiffness: [2e6, 2e6, 1.3e6], angular_stiffness: [3000, 3000, 150], doubles_at: [3 mm, 3 mm, 7 mm]}
  engine_mount: {stiffness: [3.5e5, 2.5e5, 3.6e5], doubles_at: [8 mm, 8 mm, 12 mm], damping_time: 3 ms}
  gearbox_mount: {stiffness: [2.5e5, 1.5e5, 3e5], doubles_at: [8 mm, 8 mm, 12 mm], damping_time: 3 ms}

bodies:
  body:     # trimmed, with driver and fuel
    mass: 1340
    centre: [-1.52, 0, 0.76]
    inertia: [680, 2000, 2250]
  engine:   # transverse, with gearbox
    mass: 230
    centre: [0.16, 0, 0.58]
    inertia: [19, 11, 17]

joints:
  gearbox_mount: {bodies: [body, engine], at: [-0.3, 0, 0.4], bushing: gearbox_mount}

payloads:
  luggage: {at: [-3.1, 0, 0.85], mass: 0}
  roof: {at: [-1.9, 0, 1.8], mass: 0}

axles:
  front:
    extends: double_wishbone
    corners: [fl, fr]
    brake_gain: 36 N.m/bar
    drive_share: 1
  rear:
    extends: twist_beam
    origin: [-wheelbase, 0, 0]
    corners: [rl, rr]
    brake_gain: 10 N.m/bar
