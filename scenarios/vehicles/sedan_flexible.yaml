# The sedan with flexible suspension parts. Their beam models are our estimates, and no real parts were measured.
format_version: 1
extends: sedan
description: The sedan with flexible arms, links, knuckles, tie rods, anti-roll bars and rear subframe

axles:
  front:
    extends: macpherson_flexible
    corners: [fl, fr]
    brake_gain: 22 N.m/bar
  rear:
    extends: five_link_flexible
    origin: [-wheelbase, 0, 0]
    corners: [rl, rr]
    brake_gain: 9 N.m/bar
    drive_share: 1
