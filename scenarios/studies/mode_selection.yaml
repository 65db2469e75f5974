# After Gutierrez et al., on our own vehicle.
format_version: 1
description: What fewer modes of a tube frame save in CPU time, and lose in the bending moments of two bars
scenario: kerb_drop
modes:
  signals: [chassis.probe.body.seat_bar.bending_moment, chassis.probe.body.rear_rail.bending_moment]
  sets:
    static only: {only: static}
    above 1 %: {participation: 1 %}
    above 10 %: {participation: 10 %}
    above 20 %: {participation: 20 %}
  tolerance: 1.5 %
