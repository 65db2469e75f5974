# Speed, frequency and the lead's 0.15 g are those of SAE J2179, from memory and unconfirmed.
format_version: 1
description: One sine of steering at 88 km/h, which the trailer amplifies, in the manner of ISO 14791
manoeuvre: rearward_amplification
parameters:
  amplitude: 28 deg           # of the hand wheel; negative goes to the right
  frequency: 0.4 Hz
vehicle: tractor_semitrailer
step: 2.5 ms
duration: 5.5 s + 1 / frequency
initial: {speed: 88 km/h}
inputs:
  chassis.steering_angle: amplitude * sin(2 * pi * clamp(frequency * (time - 0.5 s), 0, 1))
