# IFToMM benchmark A02 (González et al., 2006). Whenever the bars lie level, the mobility jumps from 1 to 3.
format_version: 1
description: Two parallelograms that turn over and over through their singular position
step: 0.5 ms
duration: 10 s
mechanism:
  gravity: [0, -9.81, 0]
  points:
    A0: [0, 0, 0]
    A1: [1, 0, 0]
    A2: [2, 0, 0]
    B0: [0, 1, 0]
    B1: [1, 1, 0]
    B2: [2, 1, 0]
  bodies:   # slender
    crank0: {mass: 1, rod: [A0, B0], radius: 0.1 mm}
    crank1: {mass: 1, rod: [A1, B1], radius: 0.1 mm}
    crank2: {mass: 1, rod: [A2, B2], radius: 0.1 mm}
    coupler0: {mass: 1, rod: [B0, B1], radius: 0.1 mm}
    coupler1: {mass: 1, rod: [B1, B2], radius: 0.1 mm}
  joints:
    A0: {type: revolute, bodies: [ground, crank0], at: A0}
    A1: {type: revolute, bodies: [ground, crank1], at: A1}
    A2: {type: revolute, bodies: [ground, crank2], at: A2}
    B0: {type: revolute, bodies: [crank0, coupler0], at: B0}
    B1_left: {type: revolute, bodies: [crank1, coupler0], at: B1}
    B1_right: {type: revolute, bodies: [crank1, coupler1], at: B1}
    B2: {type: revolute, bodies: [crank2, coupler1], at: B2}
  start:
    turning: {A0: -1 rad/s}
  sensors:
    tip: {body: crank0, at: B0}
