# `width` is a parameter of the vehicle, and the overhangs are estimates.
format_version: 1
description: A lap of a circle at 10 km/h, with the tractor's outer corner at about 12.5 m
parameters:
  radius: 10.7 m              # of the driver's path; negative turns right
  speed: 10 km/h
  laps: 1
manoeuvre:
  name: off_tracking
  outline: {width: width, front_overhang: 1.4 m, rear_overhang: 0.7 m}
vehicle: tractor_semitrailer
step: 2.5 ms
duration: (10 m + 2 * pi * laps * abs(radius)) / speed
initial: {speed: speed}
driver: {steering: path, path_radius: radius}
components:
  driver:
    parameters:
      path: {least_preview: 7 m, preview: 1 s, learning: 0, correction: 0}
record: {rate: 50 Hz}
