format_version: 1
description: A curve that tightens at 60 km/h until the laden combination tips over
manoeuvre: rollover
parameters:
  first: 80 deg               # of the hand wheel, turned in within 2 s; negative turns right
  rise: 5 deg/s
vehicle: tractor_semitrailer
step: 2.5 ms
duration: 60 s
initial: {speed: 60 km/h}
driver:
  steering: [[0.2 s, 0], [2 s, first], [60 s, first + sign(first) * rise * 58 s]]
events:
  tipped: {when: abs(chassis.roll) > 21 deg, stop: true}
record: {rate: 100 Hz}
