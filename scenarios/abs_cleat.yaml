format_version: 1
extends: abs_dry
description: Emergency stop from 60 km/h over a cleat of 15 by 50 mm, with rigid-ring tires
initial: {speed: 60 km/h}
road:
  cleats: [{at: 16 m, length: 50 mm, height: 15 mm}]
components:
  tire: {dynamics: rigid_ring, contact: enveloping}
