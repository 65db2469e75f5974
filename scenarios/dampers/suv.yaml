# Estimated, not measured. Speed in m/s and force in N, both positive in rebound.
format_version: 1
description: Digressive SUV damper, for a damper ratio of about 0.75
curve: [[-1.5, -2600], [-0.5, -1180], [-0.25, -750], [-0.1, -380], [0, 0], [0.1, 540], [0.25, 1220], [0.5, 1950], [1.5, 4200]]
