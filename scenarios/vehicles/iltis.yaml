# The IAVSD road vehicle benchmark of Frik, Leister and Schwartz, Vehicle System Dynamics 22 (suppl.), 1993. The figures
# are not from that paper but from the Robotran model of UCLouvain (github.com/ovankerm/IAVSD_ILTIS, commit 18c4286).
# SI units. x forward, y left, z up, from the ground under the front axle, in the benchmark's nominal position.
# Its tires, bump stops and constant wheel spin are components of the scenario `iltis`; extend that to run it.
format_version: 1
description: Bombardier Iltis, the light 4x4 of the IAVSD benchmark

rolling_radius: 0.364

bushings:   # the benchmark's joints are ideal; those of `type` would add compliance steer
  ball: {stiffness: [1e10, 1e10, 1e10], damping_time: 0.1 ms}
  hinge: {stiffness: [1e10, 1e10, 1e10], angular_stiffness: [1e9, 1e9, 0], damping_time: 0.1 ms}
  # The rack follows its command with a lag of 0.4 ms, which keeps a corner in the steering from making the joints ring.
  guide: {stiffness: [1e10, 1e10, 1e10], angular_stiffness: [1e6, 1e6, 1e6], damping_time: 0.4 ms}

bodies:
  body: {mass: 1260, centre: [-0.97, 0, 0.57], inertia: [130, 1620, 1670]}

axles:
  front:
    extends: iltis
    corners: [fl, fr]
    steering: {joint: rack, travel: -10 mm/rad}   # our choice: the benchmark moves the rack, and has no hand wheel
  rear:     # the front axle, turned back to front
    extends: iltis
    origin: [-2.017, 0, 0]
    corners: [rl, rr]
    points: {rack: [0.14, 0, 0.6]}
    side:
      points:
        tie_rod_inner: [0.14, 0.07, 0.6]
        tie_rod_outer: [0.14, 0.448, 0.531]
        strut_top: [-0.075, 0.297, 0.632]
        strut_bottom: [-0.075, 0.5, 0.241]
