# With `--set components.abs.model=threshold` it stays straight.
format_version: 1
extends: truck_abs_empty
description: The empty combination swerves a little on a wet road, locks its drive axles without ABS, and jackknifes
initial: {speed: 70 km/h}
road: {friction: wet}
driver:
  steering: [[0.2 s, 0], [0.5 s, 20 deg], [1 s, 20 deg], [1.3 s, 0]]   # and no countersteering
  pedal: [[0.5 s, 0], [0.7 s, 0.25]]
components:
  abs: none
  brakes:   # the drive axles' load-sensing valve has failed, so they brake as if laden
    parameters: {axle.second.load_sensing: 0, axle.third.load_sensing: 0}
events:
  limit: {when: abs(chassis.unit.trailer.articulation) > 60 deg, stop: true}
