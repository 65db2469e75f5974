format_version: 1
extends: truck_abs_braking
description: The laden combination stops from 50 km/h with its left wheels on ice; the driver keeps the lane
initial: {speed: 50 km/h}
road:
  split: {left: ice, right: dry, start: 2 m}
driver:
  pedal: [[1.2 s, 0], [1.4 s, 1]]   # once the trailer is on it
