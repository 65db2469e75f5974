"""The trucks' masses, copied from the vehicle files, and their axle loads by the lever rule."""

import numpy as np
from rigs import G

STILL_AIR = {"components.chassis.parameters.*air_density": 0}
CARGO = "vehicle.units.trailer.payloads.cargo"

# Rows of mass, x and z.
FRONT_AXLE = [
    (290, 0, 0.45),
    (8, 0.85, 0.625),
    (10, 0.425, 0.625),
    (14, -0.24, 0.42),
    (90, -0.02, 0.51),
    (290, 0, 0.509),
]
TRUCK = [(2800, -0.5, 0.9), (2300, -4, 1.5), (900, 0.35, 1.95), *FRONT_AXLE, (1150, -5, 0.51)]
TRACTOR = [(2900, -0.6, 0.85), (1300, -3.3, 0.9), (1100, 0.35, 2), *FRONT_AXLE]
TRACTOR += [(2200, -3.975, 0.521), (120, -3.975, 0.595), (240, -3.975, 0.95)]
TRAILER = [(4900, -5.9, 1.5), (990, -7.65, 0.52), (1440, -7.7, 0.52)]


def moments(parts):
    """The mass, and its first moments along x and z."""
    mass, x, z = np.transpose(parts)
    return mass.sum(), mass @ x, mass @ z


def combination_loads(cargo, x=-5.0, deceleration=0.0, trailer_braking=0.0):
    """Front axle, tandem and tridem, from the moments about the kingpin and about the front tires.

    Slowing the wheels takes a moment too: their inertia over their radius is 294 kg·m on the trailer, and 257 ahead.
    """
    mass, along, up = moments([*TRAILER, (cargo, x, 2.0)])
    tridem = (-G * along - deceleration * (up + 294 - 1.2 * mass) - 1.2 * trailer_braking) / 7.7
    kingpin, push = mass * G - tridem, mass * deceleration - trailer_braking
    mass, along, up = moments(TRACTOR)
    tandem = (-G * along + 3.5 * kingpin - deceleration * (up + 257) - 1.2 * push) / 3.975
    return mass * G + kingpin - tandem, tandem, tridem
