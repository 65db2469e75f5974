# Estimated beam models in steel. Each part keeps its mass. The bar's diameter gives it the rigid axle's rate.
format_version: 1
extends: macpherson
description: The MacPherson axle with flexible arms, knuckles, tie rods and anti-roll bar

bushings:
  bar: {angular_stiffness: [0, 0, 1e6]}   # the halves are one piece

side:
  bodies:
    arm:
      flexible:
        dynamic_modes: 10
        sections: {pressing: {width: 45 mm, height: 25 mm, wall: 3 mm}}
        beams: [{section: pressing, nodes: [arm_front, ball_joint, arm_rear, arm_front]}]
    knuckle:
      flexible:
        elements_per_beam: 2
        nodes: {hub: [0, 0.7, 0.293], caliper: [-0.12, 0.69, 0.3]}
        sections:
          bearing: {diameter: 60 mm}
          neck: {width: 45 mm, height: 50 mm}
          leg: {diameter: 38 mm}
          lever: {width: 22 mm, height: 30 mm}
          tube: {diameter: 52 mm, wall: 3 mm}
        beams:
          - {section: bearing, nodes: [wheel_centre, hub]}
          - {section: neck, nodes: [hub, strut_bottom]}
          - {section: leg, nodes: [ball_joint, hub, caliper]}
          - {section: lever, nodes: [hub, tie_rod_outer]}
          - {section: tube, nodes: [strut_bottom, strut_guide, spring_seat]}
          - {section: lever, nodes: [strut_guide, drop_link_top]}
        masses: {caliper: 4, hub: 1, spring_seat: 1.5}
    bar:
      flexible:
        dynamic_modes: 8
        nodes: {middle: [-0.3, 0, 0.3], bend: [-0.3, 0.5, 0.3]}
        sections: {bar: {diameter: 20 mm}}
        beams: [{section: bar, nodes: [middle, bar_mount, bend, bar_end]}]
  links:
    tie_rod: {flexible: {section: {diameter: 16 mm}}}
