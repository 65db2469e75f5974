# Made up: double wishbones on ideal joints, steered by a box with a pitman and an idler arm. `scale` multiplies all
# masses and rates, and 1 is a vehicle of 1 t.
parameters: {scale: 1}
rolling_radius: 0.306
bodies:
  body: {mass: 835 * scale, centre: [-1.25, 0, 0.5], inertia: [300 * scale, 1100 * scale, 1200 * scale]}
axles:
  front:
    corners: [fl, fr]
    brake_gain: 15 N.m/bar
    bodies:
      pitman: {mass: 1 * scale, rod: [[-0.3, 0.3, 0.2], [-0.14, 0.3, 0.2]]}
      idler: {mass: 1 * scale, rod: [[-0.3, -0.3, 0.2], [-0.14, -0.3, 0.2]]}
      link: {mass: 3 * scale, rod: [[-0.14, 0.3, 0.2], [-0.14, -0.3, 0.2]]}
    joints:
      box: {type: revolute, bodies: [body, pitman], at: [-0.3, 0.3, 0.2]}
      idler: {type: revolute, bodies: [body, idler], at: [-0.3, -0.3, 0.2]}
      pitman_end: {type: revolute, bodies: [pitman, link], at: [-0.14, 0.3, 0.2]}
      idler_end: {type: spherical, bodies: [idler, link], at: [-0.14, -0.3, 0.2]}
    steering: {joint: box, travel: -1 / 20, lock: 500 deg}
    side: &side
      bodies:
        lower: {mass: 4 * scale, centre: [0, 0.5, 0.2], radius: 0.15}
        upper: {mass: 2 * scale, centre: [0, 0.5, 0.45], radius: 0.15}
        knuckle: {mass: 14 * scale, centre: [0, 0.7, 0.3], radius: 0.15}
      joints:
        lower: {type: revolute, bodies: [body, lower], at: [0, 0.3, 0.2], axis: [1, 0, 0]}
        upper: {type: revolute, bodies: [body, upper], at: [0, 0.4, 0.45], axis: [1, 0, 0]}
        lower_ball: {type: spherical, bodies: [lower, knuckle], at: [0, 0.7, 0.2]}
        upper_ball: {type: spherical, bodies: [upper, knuckle], at: [0, 0.7, 0.45]}
      distances:
        tie_rod: {bodies: [link, knuckle], points: [[-0.14, 0.3, 0.2], [-0.14, 0.68, 0.2]]}
      springs:
        coil: {bodies: [body, lower], points: [[0, 0.7, 0.8], [0, 0.7, 0.2]], rate: 25000 * scale, preload: 2080 * scale}
      damper: {bodies: [body, lower], points: [[0, 0.7, 0.8], [0, 0.7, 0.2]]}
      wheel: {carrier: knuckle, centre: [0, 0.75, 0.3], mass: 20 * scale, spin_inertia: 1 * scale, transverse_inertia: 0.6 * scale}
  rear:
    origin: [-2.5, 0, 0]
    corners: [rl, rr]
    brake_gain: 7 N.m/bar
    drive_share: 1
    side:
      <<: *side
      distances:
        tie_rod: {bodies: [body, knuckle], points: [[-0.14, 0.3, 0.2], [-0.14, 0.68, 0.2]]}
