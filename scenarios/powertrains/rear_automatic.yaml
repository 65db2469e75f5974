# Estimated data. It is no real powertrain, and nothing here was measured.
format_version: 1
extends: rear_manual
description: 2.0 l petrol engine of 120 kW, converter with lock-up, six gears, rear drive

clutch: none
converter:
  reference_speed: 2000 rpm
  pump_torque: [[0, 115], [0.4, 111.55], [0.6, 103.5], [0.8, 82.8], [0.9, 57.5], [1, 0]]
  torque_ratio: [[0, 1.9], [0.4, 1.52], [0.7, 1.18], [0.86, 1]]
  lock_up: {capacity: 320 N.m, speed: 1300 rpm, from_gear: 2}

gearbox:
  gears:
    - {ratio: 3.5, inertia: 0.040, efficiency: 0.94}
    - {ratio: 2.1, inertia: 0.042, efficiency: 0.95}
    - {ratio: 1.45, inertia: 0.045, efficiency: 0.955}
    - {ratio: 1.0, inertia: 0.050, efficiency: 0.97}
    - {ratio: 0.8, inertia: 0.054, efficiency: 0.955}
    - {ratio: 0.65, inertia: 0.060, efficiency: 0.945}
  reverse: {ratio: -3.2, inertia: 0.04, efficiency: 0.92}
  shift_time: 0.5 s

differentials:
  rear: {ratio: 3.3}
