# The Princeton beam of Dowell and Traybar, as Obrezkov et al. define it (Nonlinear Dynamics 109, 2022).
format_version: 1
description: A slender cantilever bent and twisted far by a tip force
step: 1 ms
duration: 10 ms
mechanism:
  gravity: [0, 0, 0]
  points: {root: [0, 0, 0], tip: [0.508, 0, 0]}
  bodies:
    beam:
      rod: [root, tip]
      flexible:
        section: {width: 12.3777 mm, height: 3.2024 mm}
        youngs_modulus: 71.7 GPa
        poissons_ratio: 0.31
        density: 2800
        segments: 16
        dynamic_modes: 0
        outputs: {root: root}
  joints:
    clamp: {type: fixed, bodies: [ground, beam], at: root}
  forces:
    load: {body: beam, at: tip, direction: [0, 1, 1], value: 13.345 N}
  sensors:
    tip: {body: beam, at: tip}
  start: {equilibrium: true}
