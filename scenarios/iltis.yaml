# The ramp steer of the IAVSD Iltis benchmark; vehicles/iltis.yaml credits the data. `jounce validate iltis` runs all its tests.
# The tire does not read `road`. Give it a road through the inputs tire.*.ground.height and tire.*.ground.normal.
format_version: 1
description: The Iltis benchmark vehicle coasts at 20 m/s and steers to the right
vehicle: iltis
step: 1 ms
duration: 5 s
initial: {speed: 20 m/s}
driver:
  hold_speed: none
  steering: [[0 s, 0], [0.5 s, -0.2 rad]]   # 2 mm at the rack
components:
  body: rigid
  damper: {python: bump_stop}               # the struts are springs of the vehicle
  abs: none
  tire: {python: calspan_tire}
  tire.rl: {parameters: {radius: 0.363812}}
  tire.rr: {parameters: {radius: 0.363812}}
  governor: {python: spin_governor}         # the benchmark's wheels turn at a fixed rate
inputs:
  chassis.wheel.*.drive_torque: governor.wheel.*.torque
