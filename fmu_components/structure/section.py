"""Properties of cross-sections. The width lies along the beam's y, the height along its z."""

import math
from typing import NamedTuple

from fmu_components.structure.description import SectionSpec


class Section(NamedTuple):
    area: float
    I_y: float
    I_z: float
    torsion: float
    shear_y: float
    shear_z: float


def _round(outer: float, inner: float, nu: float) -> Section:
    """The shear factor is Cowper's (Journal of Applied Mechanics 33, 1966)."""
    area, moment, m2 = math.pi / 4 * (outer**2 - inner**2), math.pi / 64 * (outer**4 - inner**4), (inner / outer) ** 2
    shear = area * 6 * (1 + nu) * (1 + m2) ** 2 / ((7 + 6 * nu) * (1 + m2) ** 2 + (20 + 12 * nu) * m2)
    return Section(area, moment, moment, 2 * moment, shear, shear)


def _solid(b: float, h: float) -> Section:
    """Torsion is Saint-Venant's series."""
    short, long = sorted((b, h))
    series = sum(math.tanh(n * math.pi * long / (2 * short)) / n**5 for n in range(1, 20, 2))
    torsion = long * short**3 / 3 * (1 - 192 / math.pi**5 * short / long * series)
    return Section(b * h, b * h**3 / 12, h * b**3 / 12, torsion, 5 / 6 * b * h, 5 / 6 * b * h)


def _box(b: float, h: float, t: float) -> Section:
    """Thin-walled: torsion is Bredt's, and the walls along a shear force carry it."""
    return Section(
        b * h - (b - 2 * t) * (h - 2 * t),
        (b * h**3 - (b - 2 * t) * (h - 2 * t) ** 3) / 12,
        (h * b**3 - (h - 2 * t) * (b - 2 * t) ** 3) / 12,
        2 * t * (b - t) ** 2 * (h - t) ** 2 / (b + h - 2 * t),
        2 * t * (b - t),
        2 * t * (h - t),
    )


def section_of(spec: SectionSpec, poissons_ratio: float) -> Section:
    if spec.diameter:
        return _round(spec.diameter, spec.diameter - 2 * spec.wall if spec.wall else 0.0, poissons_ratio)
    if spec.width and spec.height:
        return _box(spec.width, spec.height, spec.wall) if spec.wall else _solid(spec.width, spec.height)
    assert spec.area and spec.moments and spec.torsion
    return Section(spec.area, *spec.moments, spec.torsion, spec.shear_area or math.inf, spec.shear_area or math.inf)
