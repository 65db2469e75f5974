# IFToMM benchmark A01 (González et al., 2006).
format_version: 1
description: A point mass on a massless rod, released level
step: 1 ms
duration: 10 s
mechanism:
  gravity: [0, -9.81, 0]
  bodies:
    bob: {mass: 1, centre: [-1, 0, 0]}
  distances:
    rod: {bodies: [ground, bob], points: [[0, 0, 0], [-1, 0, 0]]}
  sensors:
    bob: {body: bob}
