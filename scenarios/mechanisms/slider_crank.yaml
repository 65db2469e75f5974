# The IFToMM spatial slider-crank. Public versions disagree about the crank's mass centre: this one has it midway
# between A and B, as Exudyn does. For MBDyn's, set mechanism.bodies.crank.centre to A.
format_version: 1
description: A crank, a connecting rod and a slider in three dimensions
step: 1 ms
duration: 5 s
mechanism:
  points:
    A: [0, 0.1, 0.12]
    B: [0, 0.1, 0.2]
    C: [0.2, 0, 0]
  bodies:
    crank: {mass: 0.12, centre: [0, 0.1, 0.16], inertia: [1e-4, 1e-4, 1e-5]}
    rod:   # 4e-3 across and 4e-4 along
      mass: 0.5
      centre: [0.1, 0.05, 0.1]
      inertia: [0.0024, 0.0036, 0.0024]
      products: [-0.0008, -0.0016, 0.0008]
    slider: {mass: 2, centre: C, inertia: [1e-4, 1e-4, 1e-4]}
  joints:
    A: {type: revolute, bodies: [ground, crank], at: A, axis: [1, 0, 0]}
    B: {type: spherical, bodies: [crank, rod], at: B}
    C: {type: universal, bodies: [slider, rod], at: C, x_axis: [1, 0, 0], axis: [0, -2, 1]}
    guide: {type: prismatic, bodies: [ground, slider], at: C, axis: [1, 0, 0]}
  start:
    turning: {A: 6 rad/s}
  sensors:
    slider: {body: slider}
