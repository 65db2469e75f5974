# Written by jounce fit-damper. Numbers are SI, and forces are positive in rebound.
format_version: 1
description: "Synthetic: fitted to a simulated twin-tube damper, not measured"
stiffness: 5.0747e+06
friction: 31.232
presliding: 0.00014017
gas_stiffness: 510.04
local_models:
  - {force: [-1900, -950], extension: [-0.063, 0.063], ratio: 0.9025, damping: 1052, blow_off: 0.1, parallel: 154.9}
  - {force: [-950, -475], extension: [-0.063, 0.063], ratio: 0.8049, damping: 1481.8, blow_off: 195.0, parallel: 30.5}
  - {force: [-475, -118.75], extension: [-0.063, 0.063], ratio: 0.6371, damping: 3062.6, blow_off: 25.0, parallel: 417.3}
  - {force: [-118.75, 0], extension: [-0.063, 0.063], ratio: 0.8552, damping: 1959.4, blow_off: 0.0, parallel: 338.5}
  - {force: [0, 237.5], extension: [-0.063, 0], ratio: 0.7294, damping: 3961.2, blow_off: 0.0, parallel: 635.4}
  - {force: [0, 950], extension: [0, 0.063], ratio: 0.8830, damping: 3699.7, blow_off: 0.0, parallel: 46.1}
  - {force: [237.5, 950], extension: [-0.063, 0], ratio: 0.7316, damping: 5002, blow_off: 27.5, parallel: 104.4}
  - {force: [950, 1900], extension: [-0.063, 0], ratio: 0.8649, damping: 1769.7, blow_off: 467.2, parallel: 0.1}
  - {force: [950, 1900], extension: [0, 0.063], ratio: 1.0473, damping: 1262.5, blow_off: 323.3, parallel: 4.9}
