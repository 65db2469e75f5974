# The ABS is off, so that the errors show the modes and not its chaos. The pedal stays short of a lock.
format_version: 1
description: The modes of the flexible suspension that fit a real-time index of 0.3
scenario: abs_braking_flexible
set: {components.abs: none, driver.pedal: [[2.5 s, 0], [2.65 s, 0.25]]}
modes:
  signals: [chassis.wheel.*.steer, chassis.wheel.*.camber]
  sets:
    no modes: {count: 0}
    above 1 %: {participation: 1 %}
    above 0.1 %: {participation: 0.1 %}
  rti: 0.3
