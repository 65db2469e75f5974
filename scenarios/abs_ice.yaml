format_version: 1
extends: abs_dry
description: Emergency stop from 50 km/h on ice
initial: {speed: 50 km/h}
road: {friction: ice}
