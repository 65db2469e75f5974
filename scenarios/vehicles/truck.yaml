# Estimated data for a laden two-axle box truck of 18 t. It is no real truck, and nothing here was measured.
# SI units. x forward, y left, z up, from the ground under the front axle, with the truck standing laden.
format_version: 1
description: Two-axle rigid truck of 18 t, with a twisting frame and a suspended cab

parameters: {wheelbase: 5 m, width: 2.55 m}

tire: 315_80R22_5
damper: truck
rolling_radius: 0.522
aerodynamics:
  area: 9
  length: wheelbase
  at: [-2.8, 0, 2]
  drag: [[0, 0.62], [10 deg, 0.78], [20 deg, 0.85], [45 deg, 0.7], [90 deg, 0]]
  side: [[0, 0], [30 deg, 2.4], [60 deg, 3.6], [90 deg, 3.8]]
  yaw: [[0, 0], [20 deg, 0.25], [60 deg, 0.25], [90 deg, 0]]
seat: [0.45, 0.65, 1.75]
seat_body: cab

components:
  extends: air_braked
  driver:
    parameters:
      path: {gain: 108, characteristic_speed: 33 m/s, preview: 1.8 s, max_rate: 8 rad/s}

bushings:
  frame_twist: {angular_stiffness: [0, 0, 3e5], damping_time: 5 ms}
  cab_mounts: {stiffness: [2e6, 2e6, 0], angular_stiffness: [2.2e5, 3e5, 2e6], damping_time: 50 ms}

bodies:
  body: {mass: 2800, centre: [-0.5, 0, 0.9], inertia: [700, 3200, 3400]}   # the front of the frame, with engine and gearbox
  rear_frame: {mass: 2300, centre: [-4, 0, 1.5], inertia: [3200, 11500, 11000]}   # with the box
  cab: {mass: 900, centre: [0.35, 0, 1.95], inertia: [800, 650, 700]}   # with the driver

joints:
  frame_twist: {type: revolute, bodies: [body, rear_frame], at: [-1.9, 0, 0.95], axis: [1, 0, 0], bushing: frame_twist}
  cab_mounts: {bodies: [body, cab], at: [0.35, 0, 1.25], bushing: cab_mounts}

springs:
  cab: {bodies: [body, cab], points: [[0.35, 0, 0.25], [0.35, 0, 1.25]], rate: 110 N/mm, preload: 8830, damping: 6500}

payloads:
  cargo: {body: rear_frame, at: [-4.1, 0, 1.85], size: [7, 2.4, 1.4], mass: 10 t}

coupling: {type: ball, body: rear_frame, at: [-6.9, 0, 0.8]}

axles:
  front:
    extends: steered_beam
    corners: [fl, fr]
    brake_gain: 3000 N.m/bar
    air_brake:
      delay: 30 ms
      torque: [[0, 0], [1 bar, 2700], [4 bar, 12300], [6 bar, 18000], [8 bar, 23100]]
    side: {springs: {leaf: {preload: 28.2 kN}}}
  rear:
    extends: driven_beam
    origin: [-wheelbase, 0, 0]
    frame: rear_frame
    corners: [rl, rr]
    brake_gain: 3000 N.m/bar
    air_brake:
      delay: 60 ms
      apply_time: 0.1 s
      torque: [[0, 0], [1 bar, 2700], [4 bar, 12300], [6 bar, 18000], [8 bar, 23100]]
      load_sensing: [[25 kN, 0.3], [105 kN, 1]]
    abs_control: wheel
    drive_share: 1
