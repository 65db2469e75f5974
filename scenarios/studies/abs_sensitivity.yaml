format_version: 1
description: How a stop depends on calibration, payload, friction and tire model, by Latin hypercube
scenario: abs_braking
set:
  duration: 15 s              # long enough for the lowest friction
sample:
  method: latin_hypercube
  count: 60
  seed: 1
  factors:
    components.abs.parameters.threshold.slip: {uniform: [0.08, 0.2]}
    vehicle.payloads.luggage.mass: {uniform: [0 kg, 200 kg]}
    road.friction: {normal: {mean: 0.9, deviation: 0.05, min: 0.7, max: 1.1}}
    components.tire.dynamics: {choice: [transient, rigid_ring]}
    road.roughness.seed: {integers: [1, 1000000]}
