format_version: 1
extends: suv
description: The SUV with semi-trailing arms behind

axles:
  rear:
    extends: trailing_arm
    origin: [-wheelbase, 0, 0]
    corners: [rl, rr]
    brake_gain: 10 N.m/bar
