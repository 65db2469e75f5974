"""Ring and cam data that a file lacks, estimated from the proportions of a 205/60R15. A note lists each value."""

import math
from pathlib import Path

from fmu_components.core.errors import InputError, Location
from fmu_components.tire.coefficients import Coefficients

_RANGES = {
    "ELLIPS_SHIFT": (0.1, 1.5),
    "ELLIPS_LENGTH": (0.2, 3.0),
    "ELLIPS_HEIGHT": (0.2, 3.0),
    "ELLIPS_ORDER": (1.0, 5.0),
    "ELLIPS_NWIDTH": (2.0, 50.0),
    "ELLIPS_NLENGTH": (2.0, 50.0),
    "ROAD_INCREMENT": (1e-4, 0.05),
    "DAMP_RESIDUAL": (0.0, 0.005),
    **dict.fromkeys(("BELT_MASS", "BELT_IXX", "BELT_IYY"), (1e-4, 1e4)),
    **dict.fromkeys(("FREQ_LONG", "FREQ_LAT", "FREQ_YAW", "FREQ_WINDUP"), (2.0, 1000.0)),
    **dict.fromkeys(("DAMP_LONG", "DAMP_LAT", "DAMP_YAW", "DAMP_WINDUP"), (0.0, 1.0)),
}


def _fill(c: Coefficients, path: Path, estimates: dict[str, float]) -> list[str]:
    """A key that is missing or zero gets its estimate."""
    assumed = []
    for key, estimate in estimates.items():
        if not getattr(c, key):
            setattr(c, key, estimate)
            assumed.append(f"{key} {estimate:.3g}")
        elif not _RANGES[key][0] <= getattr(c, key) <= _RANGES[key][1]:
            raise InputError(
                "{} is {:g} in SI, outside {:g} to {:g}".format(key, getattr(c, key), *_RANGES[key]), Location(path)
            )
    return assumed


def _note(path: Path, what: str, assumed: list[str]) -> list[str]:
    return [f"{path.name}: {what} data are missing; estimated {', '.join(assumed)}"] if assumed else []


def complete_cams(c: Coefficients, path: Path, *, three_dimensional: bool) -> list[str]:
    estimates = {
        "ELLIPS_SHIFT": 0.8,
        "ELLIPS_LENGTH": 1.0,
        "ELLIPS_HEIGHT": 1.0,
        "ELLIPS_ORDER": 1.8,
        "ROAD_INCREMENT": 0.01,
    }
    estimates |= {"ELLIPS_NWIDTH": 5.0, "ELLIPS_NLENGTH": 5.0} if three_dimensional else {}
    return _note(path, "enveloping", _fill(c, path, estimates) + ([] if c.Q_RA1 or c.Q_A1 else ["the contact length"]))


def complete_ring(c: Coefficients, path: Path, c_x: float, c_y: float) -> list[str]:
    """From the carcass's stiffnesses along and across."""
    R0 = c.UNLOADED_RADIUS
    assumed = _fill(c, path, {"BELT_MASS": c.MBELT or 7.7 * R0 / 0.3135 * (c.FNOMIN / 4000.0) ** 0.6})
    assumed += _fill(c, path, {"BELT_IXX": 0.47 * c.BELT_MASS * R0**2, "BELT_IYY": 0.65 * c.BELT_MASS * R0**2})
    springs = {
        "FREQ_LONG": (max(8.5 * c.VERTICAL_STIFFNESS, 5.0 * c_x), c.BELT_MASS),
        "FREQ_LAT": (5.0 * c_y, c.BELT_MASS),
        "FREQ_YAW": (4.0 * c_y * R0**2, c.BELT_IXX),
        "FREQ_WINDUP": (2.5 * c_x * R0**2, c.BELT_IYY),
    }
    assumed += _fill(c, path, {key: math.sqrt(rate / inertia) / math.tau for key, (rate, inertia) in springs.items()})
    assumed += _fill(
        c, path, dict.fromkeys(("DAMP_LONG", "DAMP_LAT", "DAMP_YAW", "DAMP_WINDUP"), 0.04) | {"DAMP_RESIDUAL": 0.002}
    )

    soft = {key: 1.0 / (inertia * (math.tau * getattr(c, key)) ** 2) for key, (_, inertia) in springs.items()}
    if soft["FREQ_LONG"] * c.VERTICAL_STIFFNESS > 0.5:
        cause = "FREQ_LONG and BELT_MASS give a sidewall that is not twice as stiff as VERTICAL_STIFFNESS"
        raise InputError(cause, Location(path))
    shares = {
        "longitudinal": c_x * (soft["FREQ_LONG"] + R0**2 * soft["FREQ_WINDUP"]),
        "lateral": c_y * (soft["FREQ_LAT"] + R0**2 * soft["FREQ_YAW"]),
    }
    notes = _note(path, "ring", assumed)
    for direction, share in shares.items():
        if share > 0.9:
            used = f"the ring alone has {share:.0%} of the {direction} compliance"
            notes.append(f"{path.name}: {used}, so the tire is softer than stated")
    return notes
