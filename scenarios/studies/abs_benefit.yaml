format_version: 1
description: ABS against locked wheels on 20 rough roads, from two speeds
scenario: abs_braking
variants:                     # the first is the baseline of the paired differences
  locked: {set: {components.abs.model: none}}
  abs: {}
grid:
  initial.speed: [80 km/h, 100 km/h]
  road.roughness.seed: {from: 1, to: 20}
