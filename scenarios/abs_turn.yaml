format_version: 1
extends: abs_dry
description: Emergency stop from 80 km/h in a left turn of 100 m radius, with the hand wheel held
initial: {speed: 80 km/h}
road:
  centre_line:
    [[0, 0], [10.01, 0.00], [20.01, 0.06], [30.00, 0.44], [39.94, 1.50], [59.29, 6.44], [77.27, 15.13],
     [93.16, 27.21], [106.34, 42.21], [116.27, 59.54], [122.56, 78.48], [124.97, 98.31]]
driver:
  pedal: [[5 s, 0], [5.15 s, 1]]
components:
  driver: {parameters: {path.hold_when_braking: 1}}
