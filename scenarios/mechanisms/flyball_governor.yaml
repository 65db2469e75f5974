# IFToMM benchmark A05 (González et al., 2006). The solids are boxes of 3000 kg/m³.
format_version: 1
description: A spinning governor with stiff, heavily damped springs
step: 1 ms
duration: 10 s
mechanism:
  bodies:
    shaft: {mass: 0.3, centre: [0, 0, 0.5], inertia: [0.0250025, 0.0250025, 5e-6]}
    slider: {mass: 3, centre: [0, 0, 0.5], inertia: [0.005, 0.005, 0.005]}
    arm1: &arm
      mass: 0.3
      origin: [0.05, 0, 1]
      rotation: [0, 30 deg, 0]
      centre: middle
      inertia: [5e-6, 0.0250025, 0.0250025]
      points: {middle: [0.5, 0, 0], end: [1, 0, 0]}
    arm2: {<<: *arm, origin: [-0.05, 0, 1], rotation: [0, 150 deg, 0]}
    ball1: {mass: 5, centre: arm1.end}
    ball2: {mass: 5, centre: arm2.end}
  joints:
    bearing: {type: revolute, bodies: [ground, shaft], at: [0, 0, 0]}
    sleeve: {type: prismatic, bodies: [shaft, slider], at: [0, 0, 0.5]}
    hinge1: {type: revolute, bodies: [shaft, arm1], at: [0.05, 0, 1], axis: [0, 1, 0]}
    hinge2: {type: revolute, bodies: [shaft, arm2], at: [-0.05, 0, 1], axis: [0, -1, 0]}
    ball1: {type: fixed, bodies: [arm1, ball1], at: arm1.end}
    ball2: {type: fixed, bodies: [arm2, ball2], at: arm2.end}
  springs:
    spring1: {bodies: [slider, arm1], points: [[0.05, 0, 0.5], arm1.middle], rate: 8e5, damping: 4e4, free_length: 0.5}
    spring2: {bodies: [slider, arm2], points: [[-0.05, 0, 0.5], arm2.middle], rate: 8e5, damping: 4e4, free_length: 0.5}
  start:
    turning: {bearing: 60 rpm}
  sensors:
    slider: {body: slider}
