# After Gubitosa et al. (2011). The rigid car has the flexible one's masses, and its bars' rates as torsion springs.
format_version: 1
description: The ABS stop with rigid and with flexible suspension parts, over 40 roads
scenario: abs_braking_flexible
set: {stop_at_rest: 0.1 s}
variants:
  rigid:
    set:
      components.chassis: {parts: rigid, parameters: {bar.front.rate: 1000, bar.rear.rate: 330}}
  flexible: {}
grid:
  road.roughness.seed: {from: 1, to: 40}
metrics: [stopping_distance, lateral_drift, lane_offset, yaw_rate_max, torque_pulsation.fl, torque_pulsation.rl]
