# With `--set components.abs.model=threshold` it stops in its lane.
format_version: 1
extends: truck_abs_empty
description: The empty combination brakes in a wet bend without ABS, locks its drive axles and jackknifes
duration: 15 s
initial: {speed: 60 km/h}
road: {friction: wet}
driver:
  path_radius: 250 m
  pedal: [[2.5 s, 0], [2.7 s, 0.22]]
components:
  abs: none
  brakes:   # the drive axles' load-sensing valve has failed, so they brake as if laden
    parameters: {axle.second.load_sensing: 0, axle.third.load_sensing: 0}
events:
  limit: {when: abs(chassis.unit.trailer.articulation) > 60 deg, stop: true}
