# The inertias are our own. Each gimbal adds 1.5 kg m² about the two cross axes, which makes the spin unstable.
format_version: 1
description: An asymmetric rotor in a Cardan suspension, spinning with a slight wobble
step: 1 ms
duration: 8 s
mechanism:
  gravity: [0, 0, 0]
  bodies:
    outer: {mass: 10, centre: [0, 0, 0], inertia: [0.75, 0.75, 0.75]}
    inner: {mass: 10, centre: [0, 0, 0], inertia: [0.75, 1.5, 1.5]}
    rotor: {mass: 50, centre: [0, 0, 0], inertia: [2, 3, 4]}
  joints:
    outer: {type: revolute, bodies: [ground, outer], at: [0, 0, 0], axis: [1, 0, 0]}
    inner: {type: revolute, bodies: [outer, inner], at: [0, 0, 0], axis: [0, 1, 0]}
    rotor: {type: revolute, bodies: [inner, rotor], at: [0, 0, 0], axis: [0, 0, 1]}
  start:
    turning: {outer: 0, inner: 1e-3, rotor: 10}
  sensors:
    rotor: {body: rotor}
