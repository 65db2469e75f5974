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
    gain: 0.001   # the values are in g/s
    values:
      - [500 rpm, 0, 0.0604, 0.14, 0.242, 0.306, 0.362]
      - [1000 rpm, 0, 0.169, 0.394, 0.689, 0.88, 1.05]
      - [2000 rpm, 0, 0.406, 0.958, 1.71, 2.24, 2.72]
      - [3000 rpm, 0, 0.625, 1.49, 2.73, 3.65, 4.54]
      - [4000 rpm, 0, 0.827, 2, 3.73, 5.14, 6.58]
      - [5000 rpm, 0, 0.95, 2.32, 4.45, 6.3, 8.38]
      - [6000 rpm, 0, 0.995, 2.46, 4.83, 7.05, 9.85]
      - [6800 rpm, 0, 0.909, 2.27, 4.54, 6.82, 10]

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
