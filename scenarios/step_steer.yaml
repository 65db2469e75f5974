format_version: 1
description: Step steer at 100 km/h to about 4 m/s², in the manner of ISO 7401
vehicle: sedan
step: 1 ms
duration: 5 s
initial: {speed: 100 km/h}
driver:
  steering: [[1 s, 0], [1.1 s, 25 deg]]
