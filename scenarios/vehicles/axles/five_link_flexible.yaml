# Estimated beam models in steel. Each part keeps its mass. The bar's diameter gives it the rigid axle's rate.
format_version: 1
extends: five_link
description: The five-link axle with flexible links, knuckles, anti-roll bar and subframe

bushings:
  bar: {angular_stiffness: [0, 0, 1e6]}   # the halves are one piece

bodies:
  subframe:
    flexible:
      symmetric: true
      dynamic_modes: 28
      elements_per_beam: 2
      nodes:
        front_mount: [0.4, 0.52, 0.3]
        front: [0.28, 0.4, 0.33]
        side: [-0.04, 0.34, 0.37]
        rear: [-0.24, 0.33, 0.38]
        rear_mount: [-0.4, 0.46, 0.44]
        differential: [-0.03, 0, 0.3]
        front_middle: [0.28, 0, 0.36]
        rear_middle: [-0.24, 0, 0.38]
        spring_link: left.spring_link_inner
        trailing_link: left.trailing_inner
        camber_link: left.camber_inner
        leading_link: left.leading_inner
        toe_link: left.toe_inner
        bar_mount: left.bar_mount
      sections:
        rail: {diameter: 70 mm, wall: 3 mm}
        cross: {width: 70 mm, height: 60 mm, wall: 2.5 mm}
        bracket: {width: 50 mm, height: 50 mm, wall: 3 mm}
      beams:
        - {section: rail, nodes: [front_mount, front, side, rear, rear_mount]}
        - {section: cross, nodes: [front, front_middle]}
        - {section: cross, nodes: [rear, rear_middle]}
        - {section: cross, nodes: [spring_link, right.spring_link]}
        - {section: bracket, nodes: [front_middle, differential, rear_middle]}
        - {section: bracket, nodes: [trailing_link, front, leading_link]}
        - {section: bracket, nodes: [camber_link, side, spring_link, toe_link, rear, bar_mount]}
      masses: {differential: 28}

side:
  bodies:
    knuckle:
      flexible:
        elements_per_beam: 2
        nodes: {hub: [0, 0.69, 0.293], caliper: [0.11, 0.69, 0.3]}
        sections:
          bearing: {diameter: 60 mm}
          leg: {diameter: 36 mm}
        beams:
          - {section: bearing, nodes: [wheel_centre, hub]}
          - {section: leg, nodes: [trailing_outer, hub, leading_outer]}
          - {section: leg, nodes: [spring_link_outer, hub, camber_outer]}
          - {section: leg, nodes: [caliper, hub, toe_outer]}
          - {section: leg, nodes: [hub, damper_bottom, drop_link_bottom]}
        masses: {caliper: 2}
    bar:
      flexible:
        dynamic_modes: 8
        nodes: {middle: [-0.33, 0, 0.37], bend: [-0.33, 0.55, 0.37]}
        sections: {bar: {diameter: 16 mm}}
        beams: [{section: bar, nodes: [middle, bar_mount, bend, bar_end]}]
  links:
    spring_link: {flexible: {section: {width: 80 mm, height: 60 mm, wall: 3 mm}, elements_per_beam: 10}}
    trailing_link: {flexible: {section: {diameter: 28 mm, wall: 3 mm}}}
    camber_link: {flexible: {section: {diameter: 28 mm, wall: 3 mm}}}
    leading_link: {flexible: {section: {diameter: 25 mm, wall: 3 mm}}}
    toe_link: {flexible: {section: {diameter: 25 mm, wall: 2.5 mm}}}
