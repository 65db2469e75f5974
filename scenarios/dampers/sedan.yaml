# Estimated, not measured. Speed in m/s and force in N, both positive in rebound.
format_version: 1
description: Digressive passenger-car damper
curve:
  - [-1.5, -1500]
  - [-0.5, -680]
  - [-0.25, -440]
  - [-0.1, -230]
  - [0, 0]
  - [0.1, 330]
  - [0.25, 720]
  - [0.5, 1120]
  - [1.5, 2400]
