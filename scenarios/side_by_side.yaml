format_version: 1
description: Two sedans brake side by side from 60 km/h, one with ABS and one without
vehicle: sedan
duration: 5 s
stop_at_rest: 0.3 s
initial: {speed: 60 km/h}
driver:
  pedal: [[0.3 s, 0], [0.45 s, 1]]
others:
  locked:
    initial: {y: 4 m}
    components: {abs: none}
