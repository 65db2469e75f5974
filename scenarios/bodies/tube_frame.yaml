# Estimated data for a welded steel space frame with a roll cage. It is no real car's.
# SI units, in the vehicle's axes. Nodes are the left half and the centre line; `right.NAME` is a node's twin.
# The suspension and the gearbox hold on to 11 nodes, which gives 60 static modes.
format_version: 1
description: Steel-tube frame of a two-seater
symmetric: true
elements_per_beam: 2
dynamic_modes: 5

nodes:
  nose: [0.38, 0.42, 0.38]
  nose_top: [0.38, 0.42, 0.68]
  front_tower: [-0.045, 0.575, 0.82]
  crossmember: [-0.58, 0, 0.25]
  footwell: [-0.58, 0.62, 0.25]
  dash: [-0.75, 0.66, 0.82]
  sill: [-1.4, 0.68, 0.25]
  tunnel: [-1.4, 0, 0.25]
  hoop_foot: [-2.0, 0.68, 0.25]
  shoulder: [-2.0, 0.68, 0.78]
  hoop_top: [-2.0, 0.48, 1.3]
  screen_top: [-1.2, 0.48, 1.26]
  heel: [-2.36, 0.52, 0.32]
  rear_tower: [-2.85, 0.54, 0.61]
  tail: [-3.16, 0.46, 0.46]

sections:
  main: {diameter: 45 mm, wall: 2.5 mm}
  diagonal: {diameter: 30 mm, wall: 2 mm}

beams:
  - {section: main, nodes: [nose, footwell, sill, hoop_foot, heel, rear_tower, tail, right.tail]}
  - {section: main, nodes: [right.nose, nose, nose_top, front_tower, dash, shoulder, rear_tower]}
  - {section: main, nodes: [hoop_foot, shoulder, hoop_top, right.hoop_top]}
  - {section: main, nodes: [crossmember, footwell, dash, screen_top, hoop_top, rear_tower]}
  - {section: main, nodes: [dash, right.dash]}
  - {section: main, nodes: [screen_top, right.screen_top]}
  - {section: main, nodes: [crossmember, tunnel, sill]}
  - {section: main, nodes: [hoop_foot, right.hoop_foot]}
  - {section: diagonal, nodes: [nose, front_tower, footwell]}
  - {section: diagonal, nodes: [nose_top, right.nose_top]}
  - {section: diagonal, nodes: [front_tower, right.front_tower]}
  - {section: diagonal, nodes: [nose, crossmember, dash, sill, shoulder, heel, tail]}
  - {section: diagonal, nodes: [footwell, tunnel, hoop_foot, right.shoulder]}
  - {section: diagonal, nodes: [shoulder, right.shoulder]}
  - {section: diagonal, nodes: [heel, right.heel]}
  - {section: diagonal, nodes: [rear_tower, right.rear_tower]}
  - {section: diagonal, nodes: [shoulder, right.rear_tower]}

masses:   # radiator, panels, controls, two occupants with their seats, battery and fuel
  nose: 8
  footwell: 18
  dash: 16
  sill: 35
  tunnel: 50
  hoop_foot: 35
  shoulder: 10
  heel: 25
  tail: 12
