# A synthetic rig the size of a car's suspension, for comparing speed with other programs: `jounce bench bushing_rig`.
format_version: 1
description: A hub on 22 bushed links and 4 sprung carriers, landing at 0.5 m/s
step: 1 ms
duration: 2 s
mechanism:
  bushings:
    rubber: {stiffness: [1e7, 1e7, 1e7], angular_stiffness: [1e3, 1e3, 1e3], damping_time: 0.1 ms}
    tire: {stiffness: [2.5e5, 2.5e5, 2.5e5], angular_stiffness: [1e4, 1e4, 1e4], damping_time: 1 ms}
  bodies:
    hub: {mass: 1200, inertia: [500, 2000, 2200], centre: [0, 0, 0.5]}
    fl: {mass: 40, inertia: [1, 1.5, 1], centre: [1.4, 0.8, 0.3]}
    fr: {mass: 40, inertia: [1, 1.5, 1], centre: [1.4, -0.8, 0.3]}
    rl: {mass: 40, inertia: [1, 1.5, 1], centre: [-1.4, 0.8, 0.3]}
    rr: {mass: 40, inertia: [1, 1.5, 1], centre: [-1.4, -0.8, 0.3]}
    link1: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.336, 0.545, 0.221]}
    link2: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.508, -0.574, 0.399]}
    link3: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [-1.417, 0.481, 0.409]}
    link4: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [-1.518, -0.513, 0.302]}
    link5: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.316, 0.51, 0.352]}
    link6: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.409, -0.481, 0.43]}
    link7: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [-1.31, 0.573, 0.215]}
    link8: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [-1.359, -0.603, 0.379]}
    link9: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.385, 0.557, 0.312]}
    link10: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.41, -0.665, 0.363]}
    link11: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [-1.419, 0.537, 0.374]}
    link12: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [-1.538, -0.612, 0.326]}
    link13: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.393, 0.528, 0.182]}
    link14: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.414, -0.672, 0.367]}
    link15: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [-1.278, 0.703, 0.286]}
    link16: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [-1.328, -0.571, 0.415]}
    link17: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.519, 0.599, 0.299]}
    link18: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.379, -0.549, 0.427]}
    link19: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [-1.225, 0.712, 0.232]}
    link20: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [-1.212, -0.684, 0.446]}
    link21: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.48, 0.536, 0.349]}
    link22: {mass: 2, inertia: [0.03, 0.01, 0.03], centre: [1.317, -0.614, 0.427]}
  joints:
    tire_fl: {bodies: [ground, fl], at: [1.4, 0.8, 0.3], bushing: tire}
    tire_fr: {bodies: [ground, fr], at: [1.4, -0.8, 0.3], bushing: tire}
    tire_rl: {bodies: [ground, rl], at: [-1.4, 0.8, 0.3], bushing: tire}
    tire_rr: {bodies: [ground, rr], at: [-1.4, -0.8, 0.3], bushing: tire}
    inner1: {bodies: [hub, link1], at: [1.239, 0.345, 0.252], bushing: rubber}
    outer1: {bodies: [link1, fl], at: [1.433, 0.745, 0.19], bushing: rubber}
    inner2: {bodies: [hub, link2], at: [1.517, -0.374, 0.442], bushing: rubber}
    outer2: {bodies: [link2, fr], at: [1.499, -0.774, 0.355], bushing: rubber}
    inner3: {bodies: [hub, link3], at: [-1.511, 0.281, 0.432], bushing: rubber}
    outer3: {bodies: [link3, rl], at: [-1.324, 0.681, 0.386], bushing: rubber}
    inner4: {bodies: [hub, link4], at: [-1.558, -0.313, 0.294], bushing: rubber}
    outer4: {bodies: [link4, rr], at: [-1.478, -0.713, 0.31], bushing: rubber}
    inner5: {bodies: [hub, link5], at: [1.346, 0.31, 0.364], bushing: rubber}
    outer5: {bodies: [link5, fl], at: [1.287, 0.71, 0.341], bushing: rubber}
    inner6: {bodies: [hub, link6], at: [1.446, -0.281, 0.445], bushing: rubber}
    outer6: {bodies: [link6, fr], at: [1.372, -0.681, 0.415], bushing: rubber}
    inner7: {bodies: [hub, link7], at: [-1.266, 0.373, 0.217], bushing: rubber}
    outer7: {bodies: [link7, rl], at: [-1.355, 0.773, 0.212], bushing: rubber}
    inner8: {bodies: [hub, link8], at: [-1.272, -0.403, 0.365], bushing: rubber}
    outer8: {bodies: [link8, rr], at: [-1.446, -0.803, 0.393], bushing: rubber}
    inner9: {bodies: [hub, link9], at: [1.352, 0.357, 0.301], bushing: rubber}
    outer9: {bodies: [link9, fl], at: [1.417, 0.757, 0.323], bushing: rubber}
    inner10: {bodies: [hub, link10], at: [1.327, -0.465, 0.396], bushing: rubber}
    outer10: {bodies: [link10, fr], at: [1.494, -0.865, 0.33], bushing: rubber}
    inner11: {bodies: [hub, link11], at: [-1.508, 0.337, 0.358], bushing: rubber}
    outer11: {bodies: [link11, rl], at: [-1.331, 0.737, 0.39], bushing: rubber}
    inner12: {bodies: [hub, link12], at: [-1.592, -0.412, 0.282], bushing: rubber}
    outer12: {bodies: [link12, rr], at: [-1.484, -0.812, 0.371], bushing: rubber}
    inner13: {bodies: [hub, link13], at: [1.409, 0.328, 0.162], bushing: rubber}
    outer13: {bodies: [link13, fl], at: [1.377, 0.728, 0.202], bushing: rubber}
    inner14: {bodies: [hub, link14], at: [1.387, -0.472, 0.327], bushing: rubber}
    outer14: {bodies: [link14, fr], at: [1.441, -0.872, 0.406], bushing: rubber}
    inner15: {bodies: [hub, link15], at: [-1.187, 0.503, 0.286], bushing: rubber}
    outer15: {bodies: [link15, rl], at: [-1.369, 0.903, 0.286], bushing: rubber}
    inner16: {bodies: [hub, link16], at: [-1.238, -0.371, 0.411], bushing: rubber}
    outer16: {bodies: [link16, rr], at: [-1.418, -0.771, 0.419], bushing: rubber}
    inner17: {bodies: [hub, link17], at: [1.576, 0.399, 0.29], bushing: rubber}
    outer17: {bodies: [link17, fl], at: [1.462, 0.799, 0.307], bushing: rubber}
    inner18: {bodies: [hub, link18], at: [1.302, -0.349, 0.449], bushing: rubber}
    outer18: {bodies: [link18, fr], at: [1.456, -0.749, 0.404], bushing: rubber}
    inner19: {bodies: [hub, link19], at: [-1.152, 0.512, 0.28], bushing: rubber}
    outer19: {bodies: [link19, rl], at: [-1.297, 0.912, 0.184], bushing: rubber}
    inner20: {bodies: [hub, link20], at: [-1.134, -0.484, 0.478], bushing: rubber}
    outer20: {bodies: [link20, rr], at: [-1.29, -0.884, 0.413], bushing: rubber}
    inner21: {bodies: [hub, link21], at: [1.565, 0.336, 0.326], bushing: rubber}
    outer21: {bodies: [link21, fl], at: [1.395, 0.736, 0.372], bushing: rubber}
    inner22: {bodies: [hub, link22], at: [1.226, -0.414, 0.45], bushing: rubber}
    outer22: {bodies: [link22, fr], at: [1.409, -0.814, 0.403], bushing: rubber}
  start:
    velocity:
      hub: [0, 0, -0.5]
      fl: [0, 0, -0.5]
      fr: [0, 0, -0.5]
      rl: [0, 0, -0.5]
      rr: [0, 0, -0.5]
      link1: [0, 0, -0.5]
      link2: [0, 0, -0.5]
      link3: [0, 0, -0.5]
      link4: [0, 0, -0.5]
      link5: [0, 0, -0.5]
      link6: [0, 0, -0.5]
      link7: [0, 0, -0.5]
      link8: [0, 0, -0.5]
      link9: [0, 0, -0.5]
      link10: [0, 0, -0.5]
      link11: [0, 0, -0.5]
      link12: [0, 0, -0.5]
      link13: [0, 0, -0.5]
      link14: [0, 0, -0.5]
      link15: [0, 0, -0.5]
      link16: [0, 0, -0.5]
      link17: [0, 0, -0.5]
      link18: [0, 0, -0.5]
      link19: [0, 0, -0.5]
      link20: [0, 0, -0.5]
      link21: [0, 0, -0.5]
      link22: [0, 0, -0.5]
  sensors:
    hub: {body: hub}
    fl: {body: fl}
    link1: {body: link1}
