format_version: 1
description: One calibration on four surfaces and two tire models, over 20 seeds of sensor noise
scenario: abs_dry
variants:
  transient: {}
  rigid_ring: {set: {components.tire.dynamics: rigid_ring}}
grid:
  road.friction: [dry, wet, snow, ice]
  components.sensors.parameters.noise.seed: {from: 1, to: 20}
metrics: [stopping_distance, mfdd, longest_lock, reference_error]
