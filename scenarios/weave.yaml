format_version: 1
description: On-centre weave at 100 km/h to about 2 m/s², with friction in the steering, in the manner of ISO 13674-1
manoeuvre: weave
parameters:
  speed: 100 km/h
  amplitude: 13 deg
  frequency: 0.2 Hz
  cycles: 2                   # that are evaluated, after a first one
vehicle: sedan
duration: (cycles + 1.25) / frequency
initial: {speed: speed}
components:
  chassis: {joint_friction: dynamic}
inputs:
  chassis.steering_angle: amplitude * sin(2 * pi * frequency * time)
record: {rate: 100 Hz}
