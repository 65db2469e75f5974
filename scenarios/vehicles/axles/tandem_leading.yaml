# Estimated data; see tandem_trailing.yaml. The rockers share the static load in the inverse ratio of their arms.
# The trunnion's rate and damping pass load to whichever axle meets a bump.
format_version: 1
extends: tandem_trailing
description: Front axle of a tandem, with the rockers that carry both

bushings:
  trunnion: {angular_stiffness: [0, 0, 3000], damping_time: 0.3 s}

side:
  points:
    trunnion: [-0.675, 0.52, 0.95]
    upper_frame: [-0.58, 0.38, 0.86]
    lower_frame: [-0.58, 0.5, 0.33]

  bodies:
    rocker: {mass: 120, centre: trunnion, inertia: [1, 12, 12]}

  joints:
    trunnion: {type: revolute, bodies: [body, rocker], at: trunnion, axis: [0, 1, 0], bushing: trunnion}

  springs:
    leaf: {bodies: [rocker, beam]}

  damper: {points: [[-0.15, 0.48, 1.1], [-0.15, 0.48, 0.4]]}
