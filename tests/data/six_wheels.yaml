description: The sedan with a third axle
extends: abs_braking
vehicle:
  extends: sedan
  bodies:
    body: {mass: 1500, centre: [-2.2, 0, 0.6], inertia: [700, 2800, 3100]}
  axles:
    tag:
      extends: five_link
      origin: [-3.6, 0, 0]
      corners: [tl, tr]
      brake_gain: 9 N.m/bar
components:
  body: rigid
