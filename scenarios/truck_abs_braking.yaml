format_version: 1
description: Emergency stop of the laden tractor and semitrailer from 80 km/h on a dry road
vehicle: tractor_semitrailer
duration: 30 s
stop_at_rest: 0.3 s
initial: {speed: 80 km/h}
road: {friction: dry}
driver:
  steering: path
  pedal: [[0.5 s, 0], [0.7 s, 1]]
