# A synthetic beam model of the sedan's trimmed body, sized for typical first modes. It is no real car's.
# SI units, in the vehicle's axes. Nodes are the left half and the centre line; `right.NAME` is a node's twin.
# Light diagonals stand in for the shear stiffness of panels and glass.
format_version: 1
description: Beam frame of the sedan's trimmed body
symmetric: true
elements_per_beam: 2
dynamic_modes: 150

nodes:
  nose: [0.72, 0.42, 0.45]
  front_rail: [0.38, 0.42, 0.42]
  tower_foot: [-0.045, 0.44, 0.45]
  tower: [-0.045, 0.575, 0.81]
  toe_board: [-0.45, 0.42, 0.26]
  hinge_foot: [-0.55, 0.76, 0.24]
  cowl: [-0.58, 0.74, 0.92]
  front_floor: [-1.0, 0.42, 0.22]
  gearbox: [-1.0, 0, 0.33]
  centre_foot: [-1.6, 0.77, 0.24]
  centre_floor: [-1.6, 0, 0.3]
  waist: [-1.66, 0.77, 0.92]
  roof_front: [-1.2, 0.56, 1.36]
  roof_centre: [-1.75, 0.56, 1.4]
  roof_rear: [-2.5, 0.54, 1.35]
  sill_end: [-2.28, 0.76, 0.26]
  heel: [-2.36, 0.52, 0.33]
  spring_seat: [-2.855, 0.52, 0.5]
  damper_tower: [-2.85, 0.58, 0.76]
  shelf: [-3.0, 0.68, 1.0]
  rear_rail: [-3.16, 0.46, 0.48]
  tail: [-3.62, 0.48, 0.5]
  tail_top: [-3.58, 0.64, 0.92]

sections:
  rail: {width: 80 mm, height: 130 mm, wall: 2 mm}
  sill: {width: 110 mm, height: 130 mm, wall: 1.8 mm}
  pillar: {width: 80 mm, height: 90 mm, wall: 1.8 mm}
  roof: {width: 70 mm, height: 65 mm, wall: 1.6 mm}
  cross: {width: 90 mm, height: 90 mm, wall: 1.4 mm}
  brace: {width: 90 mm, height: 90 mm, wall: 1.4 mm}
  panel: {width: 40 mm, height: 40 mm, wall: 0.3 mm}

beams:
  - {section: rail, nodes: [nose, front_rail, tower_foot, toe_board, front_floor]}
  - {section: rail, nodes: [sill_end, heel, spring_seat, rear_rail, tail]}
  - {section: rail, nodes: [hinge_foot, toe_board, right.toe_board]}
  - {section: rail, nodes: [heel, right.heel]}
  - {section: sill, nodes: [hinge_foot, centre_foot, sill_end]}
  - {section: sill, nodes: [gearbox, centre_floor]}
  - {section: pillar, nodes: [tower_foot, tower, cowl, hinge_foot]}
  - {section: pillar, nodes: [centre_foot, waist, roof_centre]}
  - {section: pillar, nodes: [sill_end, damper_tower, shelf, roof_rear]}
  - {section: pillar, nodes: [spring_seat, damper_tower]}
  - {section: roof, nodes: [cowl, roof_front, roof_centre, roof_rear, right.roof_rear]}
  - {section: roof, nodes: [roof_front, right.roof_front]}
  - {section: roof, nodes: [front_rail, tower]}
  - {section: roof, nodes: [shelf, tail_top, tail]}
  - {section: cross, nodes: [nose, right.nose]}
  - {section: cross, nodes: [cowl, right.cowl]}
  - {section: cross, nodes: [gearbox, front_floor, centre_foot, centre_floor]}
  - {section: panel, nodes: [centre_floor, heel]}   # the floor, which counts only without the brace
  - {section: brace, nodes: [centre_floor, heel]}   # from the tunnel to the rear subframe's front mounts
  - {section: cross, nodes: [spring_seat, right.spring_seat]}
  - {section: cross, nodes: [shelf, right.shelf]}
  - {section: cross, nodes: [tail, right.tail]}
  - {section: panel, nodes: [tower, right.tower]}
  - {section: panel, nodes: [tower, toe_board, right.cowl]}
  - {section: panel, nodes: [tower, right.cowl]}
  - {section: panel, nodes: [front_rail, right.toe_board]}
  - {section: panel, nodes: [cowl, right.roof_front]}
  - {section: panel, nodes: [roof_front, right.roof_centre, roof_rear]}
  - {section: panel, nodes: [roof_rear, right.shelf, spring_seat]}
  - {section: panel, nodes: [toe_board, gearbox]}
  - {section: panel, nodes: [hinge_foot, front_floor, centre_floor]}
  - {section: panel, nodes: [heel, right.spring_seat, tail]}
  - {section: panel, nodes: [damper_tower, tail, right.tail_top]}

masses:   # trim, doors, seats, fuel and driver
  nose: 8
  front_rail: 12
  tower: 16
  toe_board: 22
  hinge_foot: 26
  cowl: 42
  front_floor: 16
  centre_foot: 46
  centre_floor: 40
  waist: 40
  roof_front: 11
  roof_centre: 9
  roof_rear: 11
  sill_end: 26
  heel: 36
  spring_seat: 12
  shelf: 20
  rear_rail: 10
  tail: 16
  tail_top: 6
