format_version: 1
description: Past a wind generator at 100 km/h with the hand wheel held, in the manner of ISO 12021
manoeuvre: crosswind
parameters:
  speed: 100 km/h
  wind: 20 m/s                # positive blows to the left
  start: 20 m
  length: 25 m
  edge: 4.5 m                 # over which the wind takes hold: about the vehicle's length
vehicle: sedan
duration: (start + length) / speed + 2.5 s
initial: {speed: speed}
inputs:
  chassis.aero.wind.y: wind * clamp(0.5 + min(chassis.position.x - start, start + length - chassis.position.x) / edge, 0, 1)
