"""What a surface does to a tire that was measured on a dry road."""

from typing import NamedTuple


class Grip(NamedTuple):
    """Factors on the tire's friction, on its slip stiffnesses, and on the shape factor of its longitudinal curve."""

    friction: float = 1.0
    stiffness: float = 1.0
    shape: float = 1.0


SURFACES = {
    "dry": Grip(),
    "wet": Grip(0.58, 0.7, 1.03),
    "snow": Grip(0.29, 0.36, 0.9),
    "ice": Grip(0.145, 0.24, 0.97),
}
"""Our estimates. Wet and icy roads peak early, and snow keeps most of its grip when the wheel locks."""
