format_version: 1
extends: abs_dry
description: Emergency stop from 50 km/h with the left wheels on ice and the right ones dry; the driver keeps the lane
initial: {speed: 50 km/h}
road:
  split: {left: ice, right: dry}
