format_version: 1
extends: truck_abs_braking
description: Emergency stop of the tractor and its empty semitrailer from 80 km/h on a dry road
vehicle:
  units: {trailer: {payloads: {cargo: {mass: 0}}}}
