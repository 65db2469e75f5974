format_version: 1
extends: abs_dry
description: Emergency stop from 100 km/h on a wet road
road: {friction: wet}
