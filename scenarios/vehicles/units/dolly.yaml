# Estimated data, in SI. x forward, y left, z up, from the ground under the drawbar's eye.
# The drawbar is fixed to the frame, so the eye takes the pitching moment.
format_version: 1
description: Tandem converter dolly, on which a semitrailer follows a ball coupling

bodies:
  body: {mass: 1100, centre: [-3, 0, 0.9], inertia: [300, 1300, 1550]}

coupling: {type: fifth_wheel, at: [-3.6, 0, 1.2], roll_stiffness: 1e7}

abs_control: side

axles:
  first:
    extends: air_beam
    origin: [-3, 0, 0]
    corners: [l1, r1]
    brake_gain: 2000 N.m/bar
    air_brake: &brake {delay: 0.12 s, apply_time: 0.12 s, release_time: 0.18 s, load_sensing: [[15 kN, 0.3], [60 kN, 1]]}
  second: {extends: air_beam, origin: [-4.31, 0, 0], corners: [l2, r2], brake_gain: 2000 N.m/bar, air_brake: *brake}
