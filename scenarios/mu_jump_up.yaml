format_version: 1
extends: abs_dry
description: Emergency stop from 70 km/h that goes from snow onto a dry road at about 50 km/h
initial: {speed: 70 km/h}
road:
  friction: snow
  jump: {at: 44 m, friction: dry}
