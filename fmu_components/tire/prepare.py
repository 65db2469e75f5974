"""From a tire's file and a road to a tire FMU's data."""

import math
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from fmu_components.core.component import Prepared
from fmu_components.core.constants import GRAVITY
from fmu_components.core.vectors import Z_AXIS
from fmu_components.road.surface import Road
from fmu_components.tire.carcass import relaxation_lengths
from fmu_components.tire.coefficients import Coefficients
from fmu_components.tire.component import Tire
from fmu_components.tire.enveloping import MOST_SAMPLES, Cams
from fmu_components.tire.estimates import complete_cams, complete_ring
from fmu_components.tire.files import read_tire
from fmu_components.tire.magic_formula import Scaling, Slip
from fmu_components.tire.relaxation import SHORTEST_LENGTH
from fmu_components.tire.ring import RingTire
from fmu_components.tire.tables import Tables, steady_forces
from fmu_components.tire.variables import TireData

Dynamics = Literal["steady", "transient", "rigid_ring", "file"]
ContactModel = Literal["point", "enveloping", "enveloping_3d", "file"]
_HIGHEST_STEP = 1.0 / 3.0
"""In radii. The cams search at least as far as a step of this height touches them."""
_LONGEST_SUBSTEP = 2.5e-4


class BeltInertia(NamedTuple):
    mass: float = 0.0
    transverse: float = 0.0
    spin: float = 0.0


def _cams(c: Coefficients, three_dimensional: bool) -> Cams:
    half_length, half_height, order = (
        c.ELLIPS_LENGTH * c.UNLOADED_RADIUS,
        c.ELLIPS_HEIGHT * c.UNLOADED_RADIUS,
        c.ELLIPS_ORDER,
    )
    step = min(max(c.ELLIPS_MAX_STEP, _HIGHEST_STEP * c.UNLOADED_RADIUS), 0.9 * half_height)
    reach = half_length * (1.0 - (1.0 - step / half_height) ** order) ** (1.0 / order)
    depths = half_height * (1.0 - (1.0 - np.linspace(0.0, reach / half_length, 257) ** order) ** (1.0 / order))
    increment = max(c.ROAD_INCREMENT, 2.2 * (reach + 0.6 * c.UNLOADED_RADIUS) / MOST_SAMPLES)
    cams = Cams(depths=depths.tolist(), reach=reach, increment=increment, shift=c.ELLIPS_SHIFT)
    if three_dimensional:
        cams.tracks, cams.side_cams = round(c.ELLIPS_NWIDTH), round(c.ELLIPS_NLENGTH)
    return cams


def _substep(c: Coefficients) -> float:
    """Short against the fastest ring mode."""
    return min(_LONGEST_SUBSTEP, 0.15 / (math.tau * max(c.FREQ_LONG, c.FREQ_WINDUP, c.FREQ_YAW, c.FREQ_LAT)))


def _carcass_stiffnesses(c: Coefficients, tables: Tables) -> tuple[float, float]:
    slip = Slip(c.FNOMIN, 0.0, 0.0, 0.0, c.LONGVL, c.NOMPRES)
    rolling = steady_forces(c, tables, slip, Scaling())
    along, across = (max(length, SHORTEST_LENGTH) for length in relaxation_lengths(c, slip, rolling))
    return abs(rolling.x.K) / along, abs(rolling.y.K) / across


def prepare_tire(path: Path, road: Road, dynamics: Dynamics = "transient", contact: ContactModel = "point") -> Prepared:
    """`file` takes the choice from USE_MODE. Unconnected, the tire stands at about its nominal load."""
    c, tables, notes = read_tire(path)
    if dynamics == "file":
        dynamics = (
            "steady" if c.use_mode // 10 % 10 == 0 else "rigid_ring" if c.use_mode // 10 % 10 == 3 else "transient"
        )
    if contact == "file":
        contact = "enveloping" if c.use_mode // 100 == 4 else "enveloping_3d" if c.use_mode // 100 == 5 else "point"
    data = TireData(coefficients=c, tables=tables, road=road, is_steady=dynamics == "steady")
    tire = (RingTire if dynamics == "rigid_ring" else Tire)(pressure=c.INFLPRES)
    along, across = _carcass_stiffnesses(c, tables)
    tire.low_speed_damping = math.sqrt(along * c.FNOMIN / GRAVITY)  # half of critical, for the mass that it carries
    if contact != "point":
        notes += complete_cams(c, path, three_dimensional=contact == "enveloping_3d")
        data.cams, tire.samples = _cams(c, contact == "enveloping_3d"), [0.0] * MOST_SAMPLES
    if isinstance(tire, RingTire):
        notes += complete_ring(c, path, along, across)
        data.inner_step, tire.damping_time = _substep(c), c.DAMP_RESIDUAL
        tire.low_speed_damping = min(tire.low_speed_damping, 0.1 * c.BELT_MASS / data.inner_step)
    tire.hub.position = (c.Q_RE0 * c.UNLOADED_RADIUS - c.FNOMIN / c.VERTICAL_STIFFNESS) * Z_AXIS
    return Prepared(tire, data, {"states": 14 if isinstance(tire, RingTire) else 2}, tuple(notes))


def data_of(prepared: Prepared) -> TireData:
    assert isinstance(prepared.data, TireData)
    return prepared.data


def coefficients_of(prepared: Prepared) -> Coefficients:
    return data_of(prepared).coefficients


def belt_inertia(prepared: Prepared) -> BeltInertia:
    """What the tire carries itself, and the chassis's wheel must be without."""
    c = coefficients_of(prepared)
    return (
        BeltInertia(c.BELT_MASS, c.BELT_IXX, c.BELT_IYY) if isinstance(prepared.component, RingTire) else BeltInertia()
    )
