format_version: 1
description: Emergency stop from 100 km/h on an even dry road, unladen
vehicle: sedan
duration: 30 s
stop_at_rest: 0.3 s
initial: {speed: 100 km/h}
road: {friction: dry}
driver:
  steering: path
  pedal: [[0.5 s, 0], [0.65 s, 1]]
