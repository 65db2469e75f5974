format_version: 1
description: Full-throttle acceleration from rest, past 120 km/h and 400 m
manoeuvre: acceleration
vehicle: sedan
duration: 18 s
driver:
  hold_speed: none
  steering: path
  throttle: [[0.5 s, 0], [0.6 s, 1]]
components:
  powertrain: {model: engine, file: rear_manual}
