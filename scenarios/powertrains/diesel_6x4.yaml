# Estimated data. It is no real powertrain, and nothing here was measured.
format_version: 1
extends: diesel_4x2
description: The diesel, driving a tandem of the axles `second` and `third` through an inter-axle differential

differentials:
  rear: none
  inter_axle: {type: open, outputs: [second, third], efficiency: 0.985, inertia: 0.3}   # `type: locked` is its lock
  second: &axle
    type: open
    axle: second
    ratio: 3.1
    efficiency: 0.965
    inertia: 0.25
    half_shafts: {stiffness: 5e4, damping: 600, inertia: 0.2}
  third: {<<: *axle, axle: third}
