# The front axle of ../iltis.yaml, which credits the data and supplies `body` and the bushings. The letters are the
# benchmark's. SI units. Points count from the ground under the axle's centre; `side` is the left, and is mirrored.
format_version: 1
description: Iltis axle, with a lower arm and a transverse leaf spring as the upper link

brake_gain: 0   # the benchmark has no brakes

points:
  rack: [-0.14, 0, 0.6]
bodies:
  rack: {mass: 10 g, centre: rack, radius: 0.1}   # massless in the benchmark
joints:
  rack: {bodies: [body, rack], at: rack, axis: [0, 1, 0], bushing: guide}

side:
  points:
    arm_inner: [0, 0.259, 0.302]            # A
    arm_outer: [0, 0.572, 0.229]            # B
    leaf_inner_front: [0.3, 0.1585, 0.6]    # on the axis of the hinge C
    leaf_inner_rear: [-0.3, 0.1585, 0.6]
    leaf_outer: [0, 0.488, 0.531]           # D
    overhead: [0, 0.488, 100]               # so far above D that the leaf's force stays parallel to the body's z
    tie_rod_inner: [-0.14, 0.07, 0.6]       # E
    tie_rod_outer: [-0.14, 0.448, 0.531]    # F
    strut_top: [0.075, 0.297, 0.632]        # G
    strut_bottom: [0.075, 0.5, 0.241]       # H
    wheel_centre: [0, 0.615, 0.356]         # W

  bodies:
    arm:   # its own y lies along it
      mass: 6
      origin: arm_outer
      rotation: [-0.229131, 0, 0]
      centre: [0, -0.16073, 0]
      inertia: [0.052099, 0.023235, 0.068864]
    carrier:   # the benchmark gives carrier and wheel together: 57.35 kg, and 1.2402, 1.908 and 1.2402 kg m²
      {mass: 0.35, centre: wheel_centre, inertia: [0.0402, 0.004, 0.0402]}

  joints:
    arm: {bodies: [body, arm], at: arm_inner, axis: [1, 0, 0], bushing: hinge}
    ball_joint: {bodies: [arm, carrier], at: arm_outer, bushing: ball}

  springs:
    # Massless rods. The first two keep D on its circle about the hinge C.
    leaf_link_front: {bodies: [body, carrier], points: [leaf_inner_front, leaf_outer], rate: 1e10, damping: 1e6}
    leaf_link_rear: {bodies: [body, carrier], points: [leaf_inner_rear, leaf_outer], rate: 1e10, damping: 1e6}
    tie_rod: {bodies: [rack, carrier], points: [tie_rod_inner, tie_rod_outer], rate: 1e10, damping: 1e6}

    leaf: {bodies: [body, carrier], points: [overhead, leaf_outer], rate: 35906, preload: 2728.856}

    strut:
      bodies: [body, arm]
      points: [strut_top, strut_bottom]
      # Samples of 4.0092e6 - 2.8397e7 l + 6.7061e7 l² - 5.2796e7 l³, where l is 0.44055647 m less the compression.
      curve: [
        [-0.08, -48314.82], [-0.076, -42562.65], [-0.072, -37282.65], [-0.068, -32454.55], [-0.064, -28058.08],
        [-0.06, -24072.95], [-0.056, -20478.90], [-0.052, -17255.65], [-0.048, -14382.93], [-0.044, -11840.47],
        [-0.04, -9607.99], [-0.038, -8601.66], [-0.036, -7665.22], [-0.034, -6796.14], [-0.032, -5991.88],
        [-0.03, -5249.91], [-0.028, -4567.70], [-0.026, -3942.71], [-0.024, -3372.41], [-0.022, -2854.26],
        [-0.02, -2385.74], [-0.018, -1964.29], [-0.016, -1587.40], [-0.014, -1252.52], [-0.012, -957.13],
        [-0.01, -698.68], [-0.008, -474.65], [-0.006, -282.50], [-0.004, -119.69], [-0.003, -48.50], [-0.002, 16.31],
        [-0.001, 75.04], [0, 128.03], [0.001, 175.57], [0.002, 218.00], [0.0025, 237.40], [0.003, 255.63],
        [0.0035, 272.74], [0.004, 288.77], [0.0045, 303.76], [0.005, 317.74], [0.0055, 330.76], [0.006, 342.86],
        [0.0065, 354.08], [0.007, 364.45], [0.0075, 374.01], [0.008, 382.82], [0.0085, 390.89], [0.009, 398.28],
        [0.0095, 405.03], [0.01, 411.16], [0.011, 421.78], [0.012, 430.44], [0.013, 437.46], [0.014, 443.17],
        [0.015, 447.88], [0.016, 451.91], [0.017, 455.57], [0.018, 459.17], [0.019, 463.05], [0.02, 467.50],
        [0.022, 479.43], [0.024, 497.49], [0.026, 524.22], [0.028, 562.16], [0.03, 613.82], [0.032, 681.76],
        [0.034, 768.50], [0.036, 876.59], [0.038, 1008.54], [0.04, 1166.90], [0.042, 1354.20], [0.044, 1572.98],
        [0.046, 1825.77], [0.048, 2115.10], [0.05, 2443.51], [0.052, 2813.53], [0.054, 3227.70], [0.056, 3688.55],
        [0.058, 4198.61], [0.06, 4760.43], [0.062, 5376.53], [0.064, 6049.44], [0.066, 6781.71], [0.068, 7575.86],
        [0.07, 8434.43]]
      # Samples of 9945.627 v + 33955.72 v² - 59832.25 v³ - 395651 v⁴ from -0.2 to 0.21 m/s, with straight ends.
      damping_curve: [
        [-1, -2260.72], [-0.2, -785.28], [-0.19, -769.09], [-0.18, -756.44], [-0.17, -745.93], [-0.16, -736.25],
        [-0.15, -726.20], [-0.14, -714.67], [-0.13, -700.63], [-0.12, -683.16], [-0.11, -661.45], [-0.1, -634.74],
        [-0.09, -602.41], [-0.08, -563.91], [-0.07, -518.79], [-0.06, -466.70], [-0.05, -407.39], [-0.04, -340.68],
        [-0.03, -266.51], [-0.02, -184.91], [-0.015, -141.36], [-0.01, -96.00], [-0.006, -58.44], [-0.003, -29.53],
        [-0.001, -9.91], [0, 0.00], [0.001, 9.98], [0.003, 30.14], [0.006, 60.88], [0.01, 102.79], [0.015, 156.60],
        [0.02, 211.95], [0.03, 326.99], [0.04, 447.31], [0.05, 572.22], [0.06, 700.93], [0.07, 832.55], [0.08, 966.13],
        [0.09, 1100.57], [0.1, 1234.72], [0.11, 1367.32], [0.12, 1497.01], [0.13, 1622.33], [0.14, 1741.75],
        [0.15, 1853.62], [0.16, 1956.20], [0.17, 2047.67], [0.18, 2126.10], [0.19, 2189.46], [0.2, 2235.65],
        [0.21, 2262.46], [1, 3553.89]]

  damper: {bodies: [body, carrier], points: [overhead, leaf_outer]}   # for the component bump_stop; the strut damps

  wheel: {carrier: carrier, centre: wheel_centre, mass: 57, spin_inertia: 1.904, transverse_inertia: 1.2}
