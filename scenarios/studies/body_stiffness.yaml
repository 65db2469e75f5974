# After Venrooij et al., on our own vehicle.
format_version: 1
description: The seat's spectrum with three models of the body, and a step steer with and without the rear underbody braces
scenario: ride
variants:
  fully flexible:
    set: {components.body: {model: in_chassis, max_frequency: none}}
  real-time:
    set: {components.body: {model: flexible, max_frequency: 150 Hz}}
  rigid:
    set: {components.body: rigid}
  braced:
    baseline: true
    scenario: step_steer
    set: {components.body: {model: in_chassis, max_frequency: none}}
  unbraced:
    scenario: step_steer
    set: {components.body: {model: in_chassis, max_frequency: none, file: sedan_frame_unbraced}}
  rigid body:
    scenario: step_steer
    set: {components.body: rigid}
metrics: [ride.third_octaves, ride.rms, ride.total, step_steer]
