description: The step steer on the two-track chassis, whose tables are derived from the sedan's linkages
extends: step_steer
components:
  chassis: {model: two_track}
