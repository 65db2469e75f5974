format_version: 1
extends: abs_braking
description: The emergency stop, with the ABS in another process
components:
  abs: none
live:
  udp:
    abs:
      listen: 47000
      send_to: 47001
      interval: 5 ms
      lock_step: true     # false runs in real time, and never waits
      outputs: [brakes.master_pressure, sensors.sensed_acceleration.x, sensors.wheel.*.sensed_speed]
      inputs: [brakes.wheel.*.valves.inlet, brakes.wheel.*.valves.outlet]
