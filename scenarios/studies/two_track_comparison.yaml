format_version: 1
description: The multibody sedan against its two-track model, on a circle up to the limit, in step steers, ABS stops and ride
scenario: step_steer
variants:
  circle, multibody: {scenario: constant_radius}
  circle, two-track: {scenario: constant_radius, set: &two_track {components.chassis: two_track}}
  step to 0.4 g, multibody: {baseline: true}
  step to 0.4 g, two-track: {set: *two_track}
  step to 0.75 g, multibody:
    baseline: true
    set: {driver.steering: &hard [[1 s, 0], [1.15 s, 60 deg]], duration: 8 s}
  step to 0.75 g, two-track:
    set: {driver.steering: *hard, duration: 8 s, components.chassis: two_track}
  even stop, multibody: {baseline: true, scenario: abs_dry}
  even stop, two-track: {scenario: abs_dry, set: *two_track}
  rough stop, multibody: {baseline: true, scenario: abs_braking}
  rough stop, two-track: {scenario: abs_braking, set: *two_track}
  ride, multibody: {baseline: true, scenario: ride}
  ride, two-track: {scenario: ride, set: *two_track}
metrics: [constant_radius, step_steer, stopping_distance, mfdd, longest_lock, ride.rms, ride.third_octaves]
