format_version: 1
description: Whether halving the step moves the mean stopping distance
scenario: abs_dry
set: {initial.speed: 60 km/h}
variants:
  whole: {}
  half: {set: {step: 0.5 ms}}
grid:
  road.friction: [dry, snow, ice]
  components.sensors.parameters.noise.seed: {from: 1, to: 20}
metrics: [stopping_distance]
