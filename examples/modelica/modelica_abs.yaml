extends: abs_braking
description: Emergency stop with an ABS that OpenModelica exported
components:
  abs:
    fmu: ValveAbs.fmu
    interface: model_exchange     # or co_simulation, the default
    step: 5 ms
    parameters: {radius: 306 mm}
    connect:                      # 1 to 4 stand for the corners in the vehicle's order
      omega[*]: sensors.wheel.*.sensed_speed
      ax: sensors.sensed_acceleration.x
      inlet[*]: brakes.wheel.*.valves.inlet
      outlet[*]: brakes.wheel.*.valves.outlet
