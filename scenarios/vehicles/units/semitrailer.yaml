# Estimated data for a 13.6 m box semitrailer. It is no real trailer, and nothing here was measured.
# SI units. x forward, y left, z up, from the ground under the kingpin.
format_version: 1
description: Laden semitrailer with an air-sprung tridem on dual tires

aerodynamics:   # what it adds behind a tractor
  area: 9.5
  length: 7.7
  at: [-5.2, 0, 2.4]
  drag: [[0, 0.18], [10 deg, 0.38], [20 deg, 0.5], [45 deg, 0.45], [90 deg, 0]]
  side: [[0, 0], [30 deg, 3.6], [60 deg, 5.4], [90 deg, 5.6]]
  yaw: [[0, 0], [20 deg, 0.3], [60 deg, 0.3], [90 deg, 0]]

bodies:
  body: {mass: 4900, centre: [-5.9, 0, 1.5], inertia: [6500, 75000, 73000]}

payloads:
  cargo: {at: [-5, 0, 2], size: [12.8, 2.4, 1.4], mass: 24 t}

abs_control: side

axles:
  first:
    extends: air_beam
    origin: [-6.39, 0, 0]
    corners: [l1, r1]
    brake_gain: 2400 N.m/bar
    air_brake: &brake
      delay: 0.14 s
      apply_time: 0.13 s
      release_time: 0.18 s
      torque: [[0, 0], [1 bar, 2160], [4 bar, 9840], [6 bar, 14400], [8 bar, 18480]]
      load_sensing: [[15 kN, 0.25], [70 kN, 1]]
  second: {extends: air_beam, origin: [-7.7, 0, 0], corners: [l2, r2], brake_gain: 2400 N.m/bar, air_brake: *brake}
  third: {extends: air_beam, origin: [-9.01, 0, 0], corners: [l3, r3], brake_gain: 2400 N.m/bar, air_brake: *brake}
