# `jounce reduce sedan_body` writes sedan_body.npz and a report. docs/reduce.md lists the keys.
format_version: 1
description: The sedan's frame, reduced to its damper towers and gearbox mount
frame: sedan_frame
dynamic_modes: 60

interface:
  tower_fl: tower
  tower_fr: right.tower
  tower_rl: damper_tower
  tower_rr: right.damper_tower
  gearbox_mount: {nodes: [gearbox, front_floor, right.front_floor], coupling: distributing}

outputs:
  sill: {at: [-1.1, 0.765, 0.24]}
  roof: roof_centre
