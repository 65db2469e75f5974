"""From a tire's file and a road to a tire FMU's data."""

import math
from pathlib import Path
from typing import Literal, NamedTuple

from fmu_components.core.component import Prepared
from fmu_components.core.constants import GRAVITY
from fmu_components.core.vectors import Z_AXIS
from fmu_components.road.surface import Road
from fmu_components.tire.carcass import relaxation_lengths
from fmu_components.tire.coefficients import Coefficients
from fmu_components.tire.component import Tire
from fmu_components.tire.contact_model import ContactModel, prepare_cams, room_for
from fmu_components.tire.contact_point import ContactPoint, ContactPointData
from fmu_components.tire.estimates import complete_ring
from fmu_components.tire.files import read_tire
from fmu_components.tire.magic_formula import Scaling, Slip, rolling_resistance
from fmu_components.tire.relaxation import SHORTEST_LENGTH
from fmu_components.tire.ring import RingTire
from fmu_components.tire.tables import Tables, steady_forces
from fmu_components.tire.variables import Prerolling, TireData

Dynamics = Literal["steady", "transient", "rigid_ring", "file"]
_LONGEST_SUBSTEP = 2.5e-4
_PREROLLING_STIFFNESS = 0.2
"""As a share of the carcass's. Our estimate."""
_LOOSE_FOR_OWN_TIRE = (
    "your own tire gets only the friction of a loose surface, not its curve, wedge or rolling resistance"
)


class BeltInertia(NamedTuple):
    mass: float = 0.0
    transverse: float = 0.0
    spin: float = 0.0


def _substep(c: Coefficients) -> float:
    """Short against the fastest ring mode."""
    return min(_LONGEST_SUBSTEP, 0.15 / (math.tau * max(c.FREQ_LONG, c.FREQ_WINDUP, c.FREQ_YAW, c.FREQ_LAT)))


def _carcass_stiffnesses(c: Coefficients, tables: Tables) -> tuple[float, float]:
    slip = Slip(c.FNOMIN, 0.0, 0.0, 0.0, c.LONGVL, c.NOMPRES)
    rolling = steady_forces(c, tables, slip, Scaling())
    along, across = (max(length, SHORTEST_LENGTH) for length in relaxation_lengths(c, slip, rolling))
    return abs(rolling.x.K) / along, abs(rolling.y.K) / across


def _prerolling(c: Coefficients, carcass_stiffness: float) -> Prerolling:
    """Soft beside the carcass, so that it needs no tangent, and with half of critical damping for the nominal load."""
    stiffness = _PREROLLING_STIFFNESS * carcass_stiffness
    moment = rolling_resistance(c, Slip(c.FNOMIN, 0.0, 0.0, 0.0, 0.0, c.INFLPRES), 0.0)
    distance = max(abs(moment) / c.UNLOADED_RADIUS / stiffness, 1e-5)
    return Prerolling(distance, math.sqrt(c.FNOMIN / GRAVITY / stiffness), c.FNOMIN / stiffness)


def prepare_tire(path: Path, road: Road, dynamics: Dynamics = "transient", contact: ContactModel = "auto") -> Prepared:
    """`file` takes the choice from USE_MODE. Unconnected, the tire stands at about its nominal load."""
    c, tables, notes = read_tire(path)
    if dynamics == "file":
        dynamics = (
            "steady" if c.use_mode // 10 % 10 == 0 else "rigid_ring" if c.use_mode // 10 % 10 == 3 else "transient"
        )
    data = TireData(coefficients=c, tables=tables, road=road, is_steady=dynamics == "steady")
    tire = (RingTire if dynamics == "rigid_ring" else Tire)(pressure=c.INFLPRES)
    along, across = _carcass_stiffnesses(c, tables)
    tire.low_speed_damping = math.sqrt(along * c.FNOMIN / GRAVITY)  # half of critical, for the mass that it carries
    data.prerolling = _prerolling(c, along)
    data.cams, cam_notes = prepare_cams(c, path, road, contact)
    tire.samples = room_for(data.cams, road)
    notes += cam_notes
    if isinstance(tire, RingTire):
        notes += complete_ring(c, path, along, across)
        data.inner_step, tire.damping_time = _substep(c), c.DAMP_RESIDUAL
        tire.low_speed_damping = min(tire.low_speed_damping, 0.1 * c.BELT_MASS / data.inner_step)
    tire.hub.position = (c.Q_RE0 * c.UNLOADED_RADIUS - c.FNOMIN / c.VERTICAL_STIFFNESS) * Z_AXIS
    return Prepared(tire, data, {"states": 14 if isinstance(tire, RingTire) else 2}, tuple(notes))


def prepare_contact_point(road: Road, radius: float) -> Prepared:
    """For a user's tire, of which only the radius is known."""
    cams = prepare_cams(Coefficients(UNLOADED_RADIUS=radius), Path(), road, "auto")[0]
    is_loose = any(grip.wedge for grip in (road.grip, *(patch.grip for patch in road.patches)))
    notes = (_LOOSE_FOR_OWN_TIRE,) if is_loose else ()
    return Prepared(ContactPoint(samples=room_for(cams, road)), ContactPointData(road=road, cams=cams), notes=notes)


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
