# Estimated data for a 6x4 tractor. It is no real truck, and nothing here was measured.
# SI units. x forward, y left, z up, from the ground under the front axle, with 9.9 t on the fifth wheel.
format_version: 1
description: 6x4 tractor, with a twisting frame and a suspended cab

parameters: {wheelbase: 3.975 m, width: 2.55 m}   # to the middle of the tandem

tire: 315_80R22_5
damper: truck
rolling_radius: 0.522
aerodynamics:
  area: 9.5
  length: wheelbase
  at: [0, 0, 2]
  drag: [[0, 0.4], [10 deg, 0.44], [45 deg, 0.4], [90 deg, 0]]
  side: [[0, 0], [30 deg, 0.7], [60 deg, 1.1], [90 deg, 1.2]]
seat: [0.45, 0.65, 1.8]
seat_body: cab

components:
  extends: air_braked
  driver:
    parameters:
      path: {gain: 90, characteristic_speed: 33 m/s, preview: 1.8 s, max_rate: 8 rad/s}

bushings:
  frame_twist: {angular_stiffness: [0, 0, 1.5e5], damping_time: 5 ms}
  cab_mounts: {stiffness: [2e6, 2e6, 0], angular_stiffness: [2.5e5, 3.5e5, 2e6], damping_time: 50 ms}

bodies:
  body: {mass: 2900, centre: [-0.6, 0, 0.85], inertia: [750, 3000, 3300]}   # the front of the frame, with engine and gearbox
  rear_frame: {mass: 1300, centre: [-3.3, 0, 0.9], inertia: [400, 1500, 1800]}
  cab: {mass: 1100, centre: [0.35, 0, 2], inertia: [1000, 900, 950]}   # with the driver

joints:
  frame_twist: {type: revolute, bodies: [body, rear_frame], at: [-1.9, 0, 0.95], axis: [1, 0, 0], bushing: frame_twist}
  cab_mounts: {bodies: [body, cab], at: [0.35, 0, 1.25], bushing: cab_mounts}

springs:
  cab: {bodies: [body, cab], points: [[0.35, 0, 0.25], [0.35, 0, 1.25]], rate: 130 N/mm, preload: 10790, damping: 7500}

coupling: {type: fifth_wheel, body: rear_frame, at: [-3.5, 0, 1.2], roll_stiffness: 1e7}

axles:
  front:
    extends: steered_beam
    corners: [fl, fr]
    brake_gain: 3000 N.m/bar
    air_brake:
      delay: 30 ms
      torque: [[0, 0], [1 bar, 2700], [4 bar, 12300], [6 bar, 18000], [8 bar, 23100]]
  second:
    extends: tandem_leading
    origin: [-wheelbase + 0.675 m, 0, 0]
    frame: rear_frame
    corners: [l2, r2]
    brake_gain: 2300 N.m/bar
    air_brake: &drive_brake
      delay: 50 ms
      apply_time: 0.1 s
      torque: [[0, 0], [1 bar, 2070], [4 bar, 9430], [6 bar, 13800], [8 bar, 17710]]
      load_sensing: [[15 kN, 0.25], [70 kN, 1]]
    abs_control: side
    drive_share: 1
  third:
    extends: tandem_trailing
    origin: [-wheelbase - 0.675 m, 0, 0]
    frame: rear_frame
    partner: second
    corners: [l3, r3]
    brake_gain: 2300 N.m/bar
    air_brake: *drive_brake
    abs_control: side
    drive_share: 1
