# IFToMM benchmark A04 (González et al., 2006). Its six closure equations have rank 5, so it moves.
format_version: 1
description: The rectangular Bricard linkage, an overconstrained spatial loop
step: 1 ms
duration: 10 s
mechanism:
  gravity: [0, -9.81, 0]
  bodies:   # 1 m long with a 0.1 m square section
    bar1: {mass: 1, centre: [0.5, 0, 0], inertia: [0.001666666667, 0.084166666667, 0.084166666667]}
    bar2: {mass: 1, centre: [1, -0.5, 0], inertia: [0.084166666667, 0.001666666667, 0.084166666667]}
    bar3: {mass: 1, centre: [1, -1, 0.5], inertia: [0.084166666667, 0.084166666667, 0.001666666667]}
    bar4: {mass: 1, centre: [0.5, -1, 1], inertia: [0.001666666667, 0.084166666667, 0.084166666667]}
    bar5: {mass: 1, centre: [0, -0.5, 1], inertia: [0.084166666667, 0.001666666667, 0.084166666667]}
  joints:
    hinge1: {type: revolute, bodies: [ground, bar1], at: [0, 0, 0], axis: [0, 1, 0]}
    hinge2: {type: revolute, bodies: [bar1, bar2], at: [1, 0, 0], axis: [0, 0, 1]}
    hinge3: {type: revolute, bodies: [bar2, bar3], at: [1, -1, 0], axis: [1, 0, 0]}
    hinge4: {type: revolute, bodies: [bar3, bar4], at: [1, -1, 1], axis: [0, 1, 0]}
    hinge5: {type: revolute, bodies: [bar4, bar5], at: [0, -1, 1], axis: [0, 0, 1]}
    hinge6: {type: revolute, bodies: [ground, bar5], at: [0, 0, 1], axis: [1, 0, 0]}
  sensors:
    hinge3: {body: bar2, at: [1, -1, 0]}
