format_version: 1
description: Ride at 80 km/h on an average road, with the seat's spectrum and its weighted acceleration
vehicle: sedan
step: 1 ms
duration: 21 s
initial: {speed: 80 km/h}
road:
  roughness: {class: B, seed: 1, shortest_wave: 0.1 m}
components:
  chassis: {joint_friction: dynamic, engine_mounts: dynamic, bushings: dynamic, bumpers: hysteretic}
  damper: {model: network}
  tire: {dynamics: rigid_ring, contact: enveloping}
