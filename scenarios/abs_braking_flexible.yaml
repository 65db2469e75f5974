format_version: 1
extends: abs_braking
description: The emergency stop with rigid-ring tires and flexible suspension parts
vehicle: sedan_flexible
components:
  tire: {dynamics: rigid_ring}
