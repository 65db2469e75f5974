# A uniform steel strip on a spinning hub. A tap on its tip starts it flapping, faster than it would at rest.
format_version: 1
description: Centrifugal stiffening of a cantilever in several flexible bodies
step: 0.25 ms
duration: 5 s
mechanism:
  gravity: [0, 0, 0]
  points: {hub: [0, 0, 0], tip: [1, 0, 0]}
  bodies:
    blade:
      rod: [hub, tip]
      flexible: {section: {width: 20 mm, height: 2 mm}, segments: 16, dynamic_modes: 0, damping_ratio: 0.002}
  joints:
    hub: {type: revolute, bodies: [ground, blade], at: hub}
  rotations:
    motor: {joint: hub, rate: 18 rad/s}
  forces:
    tap: {body: blade, at: tip, direction: [0, 0, 1], value: [[0.05 s, 0], [0.07 s, 0.2 N], [0.09 s, 0]]}
  sensors:
    tip: {body: blade, at: tip}
