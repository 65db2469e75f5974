format_version: 1
extends: truck_abs_braking
description: The laden combination stops from 50 km/h with its left wheels on ice; the driver keeps the lane
initial: {speed: 50 km/h}
road:
  split: {left: ice, right: dry}
