format_version: 1
extends: abs_dry
description: Emergency stop of the SUV from 100 km/h on a dry road
vehicle: suv
