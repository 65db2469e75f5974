format_version: 1
extends: abs_dry
description: Emergency stop from 100 km/h that goes from a dry road onto snow at about 70 km/h
road:
  jump: {at: 37 m, friction: snow}
