# Estimated data. It is no real powertrain, and nothing here was measured.
# The fuel map is a Willans line: 39 % of 43 MJ/kg becomes torque and drag, and full throttle takes 10 % more.
format_version: 1
description: 3.5 l petrol engine of 205 kW, converter, six gears, all-wheel drive, for about 2 t

engine:
  inertia: 0.24
  idle_speed: 700 rpm
  max_speed: 6500 rpm
  lag: 0.12 s
  torque:
    columns: [0, 0.1, 0.25, 0.5, 0.75, 1]   # throttle
    values:
      - [500 rpm, -27, 8, 53, 111, 147, 160]
      - [1000 rpm, -31, 16, 79, 161, 214, 235]
      - [2000 rpm, -40, 16, 91, 195, 268, 300]
      - [3000 rpm, -50, 7, 87, 200, 285, 330]
      - [4000 rpm, -60, -4, 75, 194, 291, 350]
      - [5000 rpm, -72, -20, 54, 170, 272, 347]
      - [6000 rpm, -84, -40, 26, 133, 236, 326]
      - [6600 rpm, -92, -54, 2, 97, 191, 285]
  fuel:
    columns: [0, 0.1, 0.25, 0.5, 0.75, 1]   # throttle
    values:   # kg/s
      - [500 rpm, 0, 0.107e-3, 0.248e-3, 0.429e-3, 0.542e-3, 0.641e-3]
      - [1000 rpm, 0, 0.294e-3, 0.685e-3, 1.2e-3, 1.53e-3, 1.83e-3]
      - [2000 rpm, 0, 0.695e-3, 1.64e-3, 2.94e-3, 3.84e-3, 4.67e-3]
      - [3000 rpm, 0, 1.07e-3, 2.55e-3, 4.68e-3, 6.28e-3, 7.82e-3]
      - [4000 rpm, 0, 1.4e-3, 3.39e-3, 6.35e-3, 8.76e-3, 11.3e-3]
      - [5000 rpm, 0, 1.6e-3, 3.93e-3, 7.55e-3, 10.7e-3, 14.4e-3]
      - [6000 rpm, 0, 1.67e-3, 4.14e-3, 8.15e-3, 12e-3, 16.9e-3]
      - [6600 rpm, 0, 1.55e-3, 3.88e-3, 7.77e-3, 11.6e-3, 17.1e-3]

converter:
  reference_speed: 2000 rpm
  pump_torque: [[0, 200], [0.4, 194], [0.6, 180], [0.8, 144], [0.9, 100], [1, 0]]
  torque_ratio: [[0, 1.9], [0.4, 1.52], [0.7, 1.18], [0.86, 1]]
  lock_up: {capacity: 550 N.m, speed: 1300 rpm, from_gear: 2}

gearbox:
  gears:
    - {ratio: 3.5, inertia: 0.060, efficiency: 0.94}
    - {ratio: 2.1, inertia: 0.062, efficiency: 0.95}
    - {ratio: 1.45, inertia: 0.065, efficiency: 0.955}
    - {ratio: 1.0, inertia: 0.070, efficiency: 0.97}
    - {ratio: 0.8, inertia: 0.074, efficiency: 0.955}
    - {ratio: 0.65, inertia: 0.080, efficiency: 0.945}
  reverse: {ratio: -3.2, inertia: 0.06, efficiency: 0.92}
  upshift: [[0.2, 2000 rpm], [0.6, 3600 rpm], [0.95, 6250 rpm]]
  downshift: [[0.3, 1050 rpm], [0.7, 1800 rpm], [1, 4000 rpm]]
  shift_time: 0.5 s

differentials:
  centre: {type: viscous, outputs: [front, rear], bias: 0.4, damping: 15, efficiency: 0.98, inertia: 0.03}
  front:
    type: open
    axle: front
    ratio: 3.7
    efficiency: 0.96
    half_shafts: {stiffness: 9000, damping: 40}
  rear:
    type: limited_slip
    axle: rear
    ratio: 3.7
    efficiency: 0.96
    preload: 40 N.m
    locking: 25 %
    half_shafts: {stiffness: 11000, damping: 45}
