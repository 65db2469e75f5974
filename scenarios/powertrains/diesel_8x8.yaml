# Estimated data. It is no real powertrain, and nothing here was measured.
format_version: 1
extends: diesel_4x2
description: The diesel, driving the axles `front`, `second`, `third` and `fourth` through seven differentials

differentials:
  rear: none
  transfer: {type: open, outputs: [front_pair, rear_pair], bias: 0.35, efficiency: 0.97, inertia: 0.4}
  front_pair: {type: open, outputs: [front, second], efficiency: 0.985, inertia: 0.2}
  rear_pair: {type: open, outputs: [third, fourth], efficiency: 0.985, inertia: 0.2}
  front: &axle
    type: open
    axle: front
    ratio: 3.6
    efficiency: 0.965
    inertia: 0.2
    half_shafts: {stiffness: 4e4, damping: 400, inertia: 0.2}
  second: {<<: *axle, axle: second}
  third: {<<: *axle, axle: third}
  fourth: {<<: *axle, axle: fourth}
