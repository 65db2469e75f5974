# The modes that `jounce sweep flexible_modes` selected for a real-time index of 0.3.
format_version: 1
extends: abs_braking_flexible
description: The stop with flexible parts, cut to the 51 modes that move most
vehicle:
  axles:
    front:
      side:
        bodies:
          arm: {flexible: {modes: []}}
          knuckle: {flexible: {modes: [spring_seat.x, strut_guide.x, spring_seat.y, drop_link_top.x, strut_guide.y,
            drop_link_top.y, tie_rod_outer.y]}}
          bar: {flexible: {modes: [bar_end.z, middle.z, bar_end.ry, middle.rx, middle.x]}}
        links:
          tie_rod: {flexible: {modes: []}}
    rear:
      bodies:
        subframe: {flexible: {modes: [right.front_mount.z, front_mount.z, right.trailing_link.z, trailing_link.z,
          right.leading_link.z, right.trailing_link.x, right.rear_mount.z, leading_link.z, trailing_link.y,
          trailing_link.x, right.trailing_link.y]}}
      side:
        bodies:
          knuckle: {flexible: {modes: []}}
          bar: {flexible: {modes: [bar_end.z, middle.z, middle.x, bar_end.ry, middle.rx, bar_end.y, middle.rz]}}
        links:
          spring_link: {flexible: {modes: [a.z]}}
          trailing_link: {flexible: {modes: []}}
          camber_link: {flexible: {modes: []}}
          leading_link: {flexible: {modes: []}}
          toe_link: {flexible: {modes: []}}
