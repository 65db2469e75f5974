# Bauchau's flexible four-bar (Bauchau et al., Multibody System Dynamics 37, 2016), with the dimensions and material that
# the TACS and MBDyn examples give for it. Hinge C is tilted by 5°, so the linkage moves only because its bars bend.
format_version: 1
description: A four-bar with a misaligned hinge, each bar in several flexible bodies
step: 0.5 ms
duration: 12 s
mechanism:
  gravity: [0, 0, 0]
  points: {A: [0, 0, 0], B: [0, 0.12, 0], C: [0.24, 0.12, 0], D: [0.24, 0, 0]}
  bodies:
    bar1:
      rod: [A, B]
      flexible: &steel {section: {width: 16 mm, height: 16 mm}, youngs_modulus: 207 GPa, density: 7800, segments: 2, dynamic_modes: 0}
    bar2:
      rod: [B, C]
      flexible: {<<: *steel, segments: 4}
    bar3:
      rod: [C, D]
      flexible: {<<: *steel, section: {width: 8 mm, height: 8 mm}, segments: 6}
  joints:
    A: {type: revolute, bodies: [ground, bar1], at: A}
    B: {type: revolute, bodies: [bar1, bar2], at: B}
    C: {type: revolute, bodies: [bar2, bar3], at: C, axis: [0.08715574275, 0, 0.9961946981]}
    D: {type: revolute, bodies: [ground, bar3], at: D}
  rotations:
    motor: {joint: A, rate: -0.6 rad/s}
  sensors:
    C: {body: bar3, at: C}
  solver: {joint_stiffness: 1e11, joint_angular_stiffness: 1e8, spectral_radius: 0.3}
