format_version: 1
description: Frequency response to a sine of rising frequency at the hand wheel, in the manner of ISO 7401
manoeuvre: sine_sweep
parameters:
  speed: 100 km/h
  amplitude: 12 deg
  top: 4 Hz                   # the frequency rises evenly from 0
  sweep: 20 s
vehicle: sedan
duration: sweep + 2 s
initial: {speed: speed}
inputs:
  chassis.steering_angle: amplitude * sin(pi * top * time^2 / sweep) * clamp((sweep - time) / 0.5, 0, 1)
record: {rate: 100 Hz}
