# Andrews' squeezer, with the data of the Test Set for IVP Solvers (CWI and University of Bari), after Hairer and Wanner.
# The motion is planar, so only each inertia about z matters.
format_version: 1
description: Seven bodies in three loops, spun up by a constant torque against a spring
step: 1e-6
duration: 0.03
mechanism:
  gravity: [0, 0, 0]
  solver: {joint_stiffness: 1e13, joint_angular_stiffness: 1e8, joint_damping_time: 1e-7}
  points:
    O: [0, 0, 0]
    A: [-0.06934, -0.00227, 0]
    B: [-0.03635, 0.03273, 0]
    C: [0.014, 0.072, 0]
  bodies:
    k1:
      mass: 0.04325
      inertia: [2.194e-6, 2.194e-6, 2.194e-6]
      origin: O
      rotation: [0, 0, -0.06171389001427645]
      centre: [0.00092, 0, 0]
      points: {F: [0.007, 0, 0]}
    k2:
      mass: 0.00365
      inertia: [4.410e-7, 4.410e-7, 4.410e-7]
      origin: k1.F
      rotation: [0, 0, -0.06171389001427645]
      centre: [-0.0115, 0, 0]
      points: {E: [-0.028, 0, 0]}
    k3:
      mass: 0.02373
      inertia: [5.255e-6, 5.255e-6, 5.255e-6]
      origin: B
      rotation: [0, 0, 0.45527981916307037]
      centre: [0.01043, -0.01874, 0]
      points: {E: [0, -0.035, 0], D: [0.02, -0.018, 0]}
    k4:
      mass: 0.00706
      inertia: [5.667e-7, 5.667e-7, 5.667e-7]
      origin: k5.G
      rotation: [0, 0, 0.7100333697097284]
      centre: [0, -0.00579, 0]
      points: {E: [0, -0.02, 0]}
    k5:
      mass: 0.0705
      inertia: [1.169e-5, 1.169e-5, 1.169e-5]
      origin: A
      rotation: [0, 0, 0.48736497954384256]
      centre: [0.02308, 0.00916, 0]
      points: {G: [0.04, 0, 0]}
    k6:
      mass: 0.00706
      inertia: [5.667e-7, 5.667e-7, 5.667e-7]
      origin: k7.H
      rotation: [0, 0, 1.0078790543839353]
      centre: [0.00579, 0, 0]
      points: {E: [0.02, 0, 0]}
    k7:
      mass: 0.05498
      inertia: [1.912e-5, 1.912e-5, 1.912e-5]
      origin: A
      rotation: [0, 0, 1.2305474445498212]
      centre: [-0.00449, -0.01228, 0]
      points: {H: [0, -0.04, 0]}
  joints:   # the first seven are named after the angles that they measure
    beta: {type: revolute, bodies: [ground, k1], at: O}
    theta: {type: revolute, bodies: [k1, k2], at: k1.F}
    gamma: {type: revolute, bodies: [ground, k3], at: B}
    phi: {type: revolute, bodies: [k5, k4], at: k5.G}
    delta: {type: revolute, bodies: [ground, k5], at: A}
    omega: {type: revolute, bodies: [k7, k6], at: k7.H}
    epsilon: {type: revolute, bodies: [ground, k7], at: A}
    E3: {type: spherical, bodies: [k2, k3], points: [k2.E, k3.E]}
    E4: {type: spherical, bodies: [k2, k4], points: [k2.E, k4.E]}
    E6: {type: spherical, bodies: [k2, k6], points: [k2.E, k6.E]}
  springs:
    spring: {bodies: [ground, k3], points: [C, k3.D], rate: 4530, free_length: 0.07785}
  torques:
    motor: {body: k1, direction: [0, 0, 1], value: 0.033}
  sensors:
    E: {body: k2, at: k2.E}
