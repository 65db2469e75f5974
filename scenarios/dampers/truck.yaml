# Estimated, not measured. Speed in m/s and force in N, both positive in rebound.
format_version: 1
description: Digressive damper for a heavy truck's axle
curve: [[-1, -6000], [-0.4, -3400], [-0.13, -1700], [0, 0], [0.13, 3600], [0.4, 8500], [1, 15000]]
