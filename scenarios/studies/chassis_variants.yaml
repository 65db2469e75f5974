# A spring's preload holds at the design position, so a stiffer one keeps the ride height.
format_version: 1
description: The sedan with other anti-roll bars, springs and jounce bumpers, on a circle, in a step steer and on a rough road
scenario: constant_radius
variants:
  circle: {}
  circle, front bar:
    set: &front_bar {components.chassis.parameters.bar.front.rate: 2000 N.m/rad}
  circle, rear bar:
    set: &rear_bar {components.chassis.parameters.bar.rear.rate: 660 N.m/rad}
  circle, springs:
    set: &springs
      vehicle.axles.front.side.springs.coil.rate: 34 N/mm
      vehicle.axles.rear.side.springs.coil.rate: 65 N/mm
  circle, bumpers:
    set: &bumpers   # the front ones touch 25 mm sooner
      vehicle.axles.front.side.springs.stops.curve:
        [[-0.1, -9000], [-0.09, -3000], [-0.08, -600], [-0.07, 0],
         [0.01, 0], [0.025, 350], [0.04, 1300], [0.053, 3500], [0.062, 8000], [0.068, 16000]]
  step: {baseline: true, scenario: step_steer}
  step, front bar: {scenario: step_steer, set: *front_bar}
  step, rear bar: {scenario: step_steer, set: *rear_bar}
  step, springs: {scenario: step_steer, set: *springs}
  step, bumpers: {scenario: step_steer, set: *bumpers}
  ride: {baseline: true, scenario: ride}
  ride, front bar: {scenario: ride, set: *front_bar}
  ride, rear bar: {scenario: ride, set: *rear_bar}
  ride, springs: {scenario: ride, set: *springs}
  ride, bumpers: {scenario: ride, set: *bumpers}
metrics: [constant_radius, step_steer, ride.weighted_rms, ride.total]
