format_version: 1
extends: abs_dry
description: Emergency stop from 100 km/h on a poor dry road, with rigid-ring tires
road:
  roughness: {class: C, seed: 1, start: 2 m, shortest_wave: 0.1 m}
components:
  tire: {dynamics: rigid_ring, contact: enveloping}
