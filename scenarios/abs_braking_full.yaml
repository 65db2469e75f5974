format_version: 1
extends: abs_braking
description: The emergency stop with every detailed model switched on
road:
  roughness: {shortest_wave: 0.1 m}
components:
  chassis: {joint_friction: dynamic, engine_mounts: dynamic, bushings: dynamic, bumpers: hysteretic}
  damper: {model: network}
  tire: {dynamics: rigid_ring, contact: enveloping_3d}
