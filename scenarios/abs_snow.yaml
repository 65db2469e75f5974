format_version: 1
extends: abs_dry
description: Emergency stop from 60 km/h on snow
initial: {speed: 60 km/h}
road: {friction: snow}
