# Estimated data for a laden tipper: 7 t on each steered axle and 9 t on each of the tandem's. It is no real truck.
# The second axle's `travel` aims both steered axles at one point abreast of the tandem's middle, at a radius of 13 m.
format_version: 1
extends: tractor
description: Four-axle tipper of 32 t, with two steered axles, a diesel and all-wheel drive

parameters: {wheelbase: 5.275 m}

bodies:
  body: {mass: 3400, centre: [-0.8, 0, 0.9], inertia: [850, 4600, 4900]}
  rear_frame: {mass: 3800, centre: [-4.2, 0, 1.45], inertia: [3600, 10500, 12000]}   # with the tipping body

joints:
  frame_twist: {at: [-2.9, 0, 0.95]}

bushings:
  frame_twist: {angular_stiffness: [0, 0, 6e5]}

payloads:
  cargo: {body: rear_frame, at: [-3.88, 0, 1.9], size: [5.4, 2.3, 0.9], mass: 19.35 t}

coupling: none

axles:
  front: &steered
    extends: steered_beam
    corners: [fl, fr]
    brake_gain: 3000 N.m/bar
    drive_share: 0.7
    drive_reaction: beam
    bodies: {beam: {mass: 480, inertia: [110, 14, 110]}}   # with its differential
    side: {springs: {leaf: {preload: 30 kN}}}
  second:
    <<: *steered
    origin: [-1.95, 0, 0]
    corners: [l2, r2]
    steering: {travel: 8.4 mm/rad}
  third:
    extends: tandem_leading
    origin: [-wheelbase + 0.675 m, 0, 0]
    frame: rear_frame
    corners: [l3, r3]
    brake_gain: 2300 N.m/bar
    air_brake: &drive_brake {delay: 60 ms, apply_time: 0.1 s, load_sensing: [[15 kN, 0.25], [70 kN, 1]]}
    abs_control: side
    drive_share: 1.3
    side: {springs: {leaf: {preload: 38.5 kN}}}
  fourth:
    extends: tandem_trailing
    origin: [-wheelbase - 0.675 m, 0, 0]
    frame: rear_frame
    partner: third
    corners: [l4, r4]
    brake_gain: 2300 N.m/bar
    air_brake: *drive_brake
    abs_control: side
    drive_share: 1.3
    side: {springs: {leaf: {preload: 38.5 kN}}}

components:
  powertrain: {file: diesel_8x8}
  driver: {parameters: {path: {gain: 114}}}
