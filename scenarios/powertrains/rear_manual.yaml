# Estimated data. It is no real powertrain, and nothing here was measured.
# The fuel map is a Willans line: 39 % of 43 MJ/kg becomes torque and drag, and full throttle takes 10 % more.
format_version: 1
description: 2.0 l petrol engine of 120 kW, clutch, six gears, rear drive

engine:
  inertia: 0.16
  idle_speed: 800 rpm
  max_speed: 6700 rpm
  lag: 0.1 s
  torque:
    columns: [0, 0.1, 0.25, 0.5, 0.75, 1]   # throttle
    values:
      - [500 rpm, -15, 4, 30, 62, 83, 90]
      - [1000 rpm, -18, 9, 45, 93, 123, 135]
      - [2000 rpm, -23, 10, 54, 114, 156, 175]
      - [3000 rpm, -28, 5, 51, 117, 167, 192]
      - [4000 rpm, -34, -1, 45, 115, 171, 205]
      - [5000 rpm, -41, -11, 33, 101, 161, 203]
      - [6000 rpm, -48, -21, 18, 81, 140, 191]
      - [6800 rpm, -54, -33, -1, 53, 106, 160]
  fuel:
    columns: [0, 0.1, 0.25, 0.5, 0.75, 1]   # throttle
    values:   # kg/s
      - [500 rpm, 0, 0.0604e-3, 0.14e-3, 0.242e-3, 0.306e-3, 0.362e-3]
      - [1000 rpm, 0, 0.169e-3, 0.394e-3, 0.689e-3, 0.88e-3, 1.05e-3]
      - [2000 rpm, 0, 0.406e-3, 0.958e-3, 1.71e-3, 2.24e-3, 2.72e-3]
      - [3000 rpm, 0, 0.625e-3, 1.49e-3, 2.73e-3, 3.65e-3, 4.54e-3]
      - [4000 rpm, 0, 0.827e-3, 2e-3, 3.73e-3, 5.14e-3, 6.58e-3]
      - [5000 rpm, 0, 0.95e-3, 2.32e-3, 4.45e-3, 6.3e-3, 8.38e-3]
      - [6000 rpm, 0, 0.995e-3, 2.46e-3, 4.83e-3, 7.05e-3, 9.85e-3]
      - [6800 rpm, 0, 0.909e-3, 2.27e-3, 4.54e-3, 6.82e-3, 10e-3]

clutch: {capacity: 320 N.m, launch_speed: 3000 rpm}

gearbox:
  gears:
    - {ratio: 3.6, inertia: 0.010, efficiency: 0.96}
    - {ratio: 2.1, inertia: 0.011, efficiency: 0.965}
    - {ratio: 1.42, inertia: 0.013, efficiency: 0.97}
    - {ratio: 1.0, inertia: 0.016, efficiency: 0.985}
    - {ratio: 0.83, inertia: 0.019, efficiency: 0.97}
    - {ratio: 0.7, inertia: 0.023, efficiency: 0.965}
  reverse: {ratio: -3.3, inertia: 0.010, efficiency: 0.94}
  upshift: [[0.2, 2200 rpm], [0.6, 3800 rpm], [0.95, 6450 rpm]]
  downshift: [[0.3, 1150 rpm], [0.7, 1900 rpm], [1, 4200 rpm]]
  shift_time: 0.45 s

differentials:
  rear:
    type: open
    axle: rear
    ratio: 3.6
    efficiency: 0.97
    inertia: 0.02
    half_shafts: {stiffness: 8000, damping: 40}
