format_version: 1
description: Split friction with and without ABS, from 20 speeds
scenario: mu_split
variants:
  locked: {set: {components.abs.model: none}}
  abs: {}
sample:
  count: 20
  factors:
    initial.speed: {uniform: [50 km/h, 80 km/h]}
metrics: [stopping_distance, steering_2s, steering_max, lane_offset, heading_change, longest_lock, reference_error]
