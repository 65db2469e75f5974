format_version: 1
extends: abs_braking
description: The emergency stop with every detailed model switched on
road:
  roughness: {shortest_wave: 0.1 m}
components:
  tire: {dynamics: rigid_ring, contact: enveloping_3d}
