format_version: 1
description: Unladen against laden, on a dry and a wet road
scenario: abs_dry
variants:
  unladen: {}
  laden: {scenario: abs_laden}
grid:
  road.friction: [dry, wet]
  components.sensors.parameters.noise.seed: {from: 1, to: 20}
metrics: [stopping_distance, mfdd, longest_lock, reference_error]
