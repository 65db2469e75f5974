# The calibration is our own, for the shipped trucks and their tire.
format_version: 1
description: Air brakes, with the sensors and the ABS calibration of a heavy truck

brakes: {model: air}
sensors:
  parameters: {teeth: 100}
abs:
  parameters:
    cutoff_speed: 1.7 m/s
    hydraulics: {build_rate: 225 bar/s, dump_rate: 325 bar/s, slack: 5 bar, knee: 5 bar, back_pressure: 0, contact_pressure: 0.4 bar, lag: 35 ms}
    threshold: {deceleration: 16 m/s2, stable_share: 0.9}
    pressure: {braking: 0.15 bar, drop: 0.25, recovery_time: 0.1 s, boost: 0.92, step: 0.04, least_step: 0.1 bar}
    low: {drop: 0.1, step: 0.05, slip: 0.1, snow: 1.2}
    timing: {recovery: 0.08 s, pulse_interval: 0.07 s}
    rough: {above: 0.45 m/s2, idle_share: 0.7, slip: 0.22, reserve: 0.06, deepest: 0.85, rise: 0.2, drop: 0.2, recovers_below: 0.3 m/s2}
    split: {start: 0.7 bar, rate: 0.8 bar/s, limit: 2 bar, release: 15 bar/s}
    distribution: {rate: 15 bar/s, least_slip: 0.06}
    reference: {free_pressure: 0.45 bar, dive: 0.02}
