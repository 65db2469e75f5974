"""What model exchange makes of each built-in component: its continuous form, and what depends on what.

Names are regular expressions over the component's own variables. The tests compare the dependencies with differences.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from fmu_components.chassis.component import Chassis
from fmu_components.chassis.continuous import continuous_chassis
from fmu_components.chassis.variables import ChassisData
from fmu_components.core.component import Component, Prepared
from fmu_components.core.layout import Variable
from fmu_components.core.table import Knot
from fmu_components.damper.component import Damper
from fmu_components.damper_network.component import DamperNetwork
from fmu_components.flexible_body.component import FlexibleBody
from fmu_components.mechanism.component import MechanismFmu
from fmu_components.mechanism.continuous import continuous_mechanism
from fmu_components.mechanism.variables import MechanismFmuData
from fmu_components.tire.component import Tire
from fmu_components.tire.contact_point import ContactPoint
from fmu_components.tire.continuous import continuous_tire
from fmu_components.tire.continuous_contact import continuous_contact_point
from fmu_components.tire.ring import RingTire
from fmu_components.two_track.component import TwoTrack
from fmu_components.two_track.continuous import continuous_two_track
from fmu_components.two_track.variables import TwoTrackData

ALL, NONE = ".*", "(?!)"
_NOMINALS_BY_NAME = {
    r"relative\..*\.(shift|orientation)\..": 0.01,  # a small error is a large force in a joint
    r"vehicle\.steering_input\.angle|.*\.slope_angle": 10.0,  # short lags, which need not resolve each kink
    r".*\.patch_load": 1e5,
}
_NOMINALS_BY_UNIT = {"m": 0.1, "rad": 0.1, "1": 0.1, "N": 1000.0, "N.m": 100.0, "N/s": 1e5}


class Dependence(NamedTuple):
    """These outputs or derivatives follow from these states and inputs, in which `\\1` is the first group."""

    unknowns: str
    states: str = ALL
    inputs: str = NONE
    is_motion: bool = False
    """Whether the form's `step` sets them."""


@dataclass(frozen=True)
class ContinuousForm:
    prepared: Prepared
    dependences: tuple[Dependence, ...] = ()
    """The first that fits holds. Without one, an unknown depends on all of the component's states and inputs."""
    has_kernels: bool = False
    """Whether the component is a subclass as `core/continuous.py` describes it."""
    replaced_states: str = NONE
    """Those that serve only small motions."""
    is_built_in: bool = True
    time_tables: tuple[list[Knot], ...] = ()


def _motion(unknowns: str, states: str = ALL, inputs: str = NONE) -> Dependence:
    return Dependence(unknowns, states, inputs, is_motion=True)


_MODE = (Dependence(r"der\((.*)\.amplitude\)", r"\1\.rate"),)
_POSE = r"vehicle\.(position|attitude)\..|relative\..*\.(shift|orientation)\..|corner\.\w+\.(travel|force\..|moment\..)"
_POSE += r"|axle\..*\.travel"
_MOVING = rf"{_POSE}|vehicle\.\w*velocity\..|relative\..*velocity\..|(corner|axle)\..*rate|holding\..*"
_VEHICLE = (
    _motion(r"position\.(.)", r"vehicle\.position\.\1"),
    _motion(r"velocity\..|speed", r"vehicle\.(velocity|attitude)\.."),
    _motion(r"roll|pitch|yaw", r"vehicle\.attitude\.."),
    _motion(r"(roll|pitch|yaw)_rate", r"vehicle\.(angular_velocity|attitude)\.."),
    _motion(r"distance", r"vehicle\.path\.length"),
    _motion(r"road_load", NONE),
    _motion(r"wheel\.(\w+)\.spin_angle", r"vehicle\.wheel\.\1\.angle"),
    _motion(r"(?:wheel|inner)\.(\w+)\.hub\.spin", r"wheel\.\1\.spin"),
    _motion(r"(wheel|inner)\.\w+\.(hub\.(position|orientation)\..|travel|steer|camber)", _POSE),
    _motion(r"(wheel|inner)\.\w+\.hub\..*|head\.angular_velocity\..", _MOVING),
    _motion(r"unit\.\w+\.((position|velocity)\..|speed|(roll|pitch|yaw)(_rate)?|articulation)", _MOVING),
    _motion(r"damper\..*\.stroke\..*", _MOVING, r"attachment\..*\.motion\..*"),
    _motion(r"steering\.rack", _POSE, r"attachment\..*\.motion\.deflection\.."),
    Dependence(r"steering\.angle", r"steering\.free.*\.angle|vehicle\.hand_wheel\.angle"),
    Dependence(r"der\(vehicle\.hand_wheel\.angle\)", r"vehicle\.(hand_wheel|steering_input)\.angle"),
    Dependence(r"der\(vehicle\.steering_input\.angle\)", r"vehicle\.steering_input\.angle", "steering_angle"),
    Dependence(
        r"steering\..*", rf"{_MOVING}|steering\..*|vehicle\.hand_wheel\.angle", r"attachment\..*\.motion\.deflection\.."
    ),
    Dependence(r"(unit\.\w+\.)?aero\..*", _MOVING, r".*aero\.wind\.."),
    Dependence(r"wheel\.(\w+)\.vertical_load", NONE, r"(wheel|inner)\.\1\.load\.force\.z"),
    Dependence(r"der\(vehicle\.(position\..|path\.length)\)", r"vehicle\.(velocity|attitude)\.."),
    Dependence(r"der\(vehicle\.attitude\..\)", r"vehicle\.(angular_velocity|attitude)\.."),
    Dependence(r"der\(vehicle\.wheel\.(\w+)\.angle\)", r"wheel\.\1\.spin"),
    Dependence(r"der\(vehicle\.steering_friction\..*", rf"{_MOVING}|vehicle\.steering_friction\..*", r"attachment\..*"),
    Dependence(r"der\((steering\.free.*)\.angle\)", r"\1\.rate"),
    Dependence(r"der\(steering\.free.*", ALL, r"steering_torque|attachment\..*\.motion\.deflection\.."),
)
_RELATIVE = (
    Dependence(r"der\((relative\..*)\.shift\.(.)\)", r"\1\.velocity\.\2"),
    Dependence(r"der\((relative\..*)\.orientation\..\)", r"\1\.(orientation|angular_velocity)\.."),
    Dependence("largest_flex", _POSE),
    Dependence(r"probe\..*\.((displacement|force|moment)\..|bending_moment)|mode\..*", r".*\.amplitude"),
    *_MODE,
)
_TWO_TRACK = (
    *_VEHICLE,
    Dependence(r"der\((.*)\.travel\)", r"\1\.rate"),
    Dependence(r"der\((.*\.(?:fore_aft|sideways))\.force\)", r"\1\.rate"),
    Dependence(ALL, ALL, r"(?!steering_).*"),
)
_MECHANISM = (
    *_RELATIVE,
    _motion(r"sensor\..*\.(position|velocity|orientation|angular_velocity|body_rate)\..|energy\.(kinetic|gravity)"),
    _motion(r"joint\..*\.(travel|speed|angle|turn_rate)|line\..*\.length|fastest_turn"),
    Dependence(r"((?:force|torque)\..*)\.value", NONE, r"\1\.input"),
    Dependence(r"der\(turns\..*"),
)
_BODY = (
    *_MODE,
    Dependence(r".*\.motion\.mobility\..*", NONE),
    Dependence(r".*\.motion\.deflection\..|largest_deflection", r".*\.amplitude"),
    Dependence(r".*\.motion\.free_velocity\..", r".*\.rate"),
    Dependence(r"der\((.*)\.rate\)", r"\1\..*", ALL),
)
_DAMPER = (
    Dependence(r"load\.(force|damping|velocity)", NONE, r"stroke\.rate"),
    Dependence(r"load\..*", NONE),
)
_DAMPER_NETWORK = (
    Dependence(r"load\.position", NONE, r"stroke\.extension"),
    Dependence(r"load\.velocity", NONE, r"stroke\.rate"),
    Dependence(r"load\.(stiffness|anticipated)", NONE),
    Dependence(r"der\(friction\)", "friction", r"stroke\.rate"),
    Dependence(r"der\(oil_force\)", "oil_force", ALL),
)
_TIRE = (
    Dependence(r"load\.position\.(.)", NONE, r"hub\.position\.\1"),
    Dependence(r"der\(states\.ground\.length\)", r"states\.ground\.length", r"ground\.height"),
)
_CONTACT_POINT = (
    Dependence(r"der\(.*", ALL, r"hub\..*"),
    Dependence(r"ground\..*", r"road\.station.*", r"hub\.(position|orientation)\.."),
    Dependence(r"load\.arm\..", r"road\.station.*", r"hub\.(position|orientation)\..|loaded_radius"),
)


def _chassis_dependences(m: ChassisData) -> tuple[Dependence, ...]:
    """A wheel's loads reach a body through the deflection of joints, and so not at once, unless it is its carrier."""
    sensed = {m.body, m.seat_body, *(unit.body for unit in m.units), *(each.frame for each in m.mechanism.flexibles)}
    is_direct = any(rotor.carrier in sensed for rotor in m.mechanism.rotors)
    apart = NONE if is_direct else r"(wheel|inner)\.\w+\.(load\.|brake_capacity)"
    return (
        *_VEHICLE,
        *_RELATIVE,
        Dependence(r"seat_acceleration\..", ALL, rf"(?!steering_|{apart}).*"),
        Dependence(r"wheel\..*|der\((wheel|relative\.body)\..*", ALL, r"(?!steering_|seat_elastic).*"),
        Dependence(ALL, ALL, rf"(?!steering_|seat_elastic|{apart}).*"),
    )


def _time_tables(m: object) -> tuple[list[Knot], ...]:
    if isinstance(m, ChassisData | TwoTrackData):
        return m.aero.wind_speed, m.aero.wind_heading
    if isinstance(m, MechanismFmuData):
        loads = (each.law.table for each in (*m.forces, *m.torques))
        return *loads, *(each.law.table for each in (*m.translations, *m.rotations))
    return ()


def nominal_of(state: Variable) -> float:
    """Of a built-in component."""
    for pattern, nominal in _NOMINALS_BY_NAME.items():
        if re.fullmatch(pattern, state.name):
            return nominal
    return _NOMINALS_BY_UNIT.get(state.declared.unit, 1.0)


def _subclassed(
    prepared: Prepared, subclass: Callable[[Prepared], Component], dependences: tuple[Dependence, ...]
) -> ContinuousForm:
    subclassed, tables = replace(prepared, component=subclass(prepared)), _time_tables(prepared.data)
    return ContinuousForm(subclassed, dependences, has_kernels=True, replaced_states=r"body\..*", time_tables=tables)


def continuous_form(prepared: Prepared) -> ContinuousForm | None:
    """None for a component that only steps. A user's own is continuous if it has a `derive` kernel."""
    kind = type(prepared.component)
    if kind is Chassis:
        assert isinstance(prepared.data, ChassisData)
        return _subclassed(prepared, continuous_chassis, _chassis_dependences(prepared.data))
    if kind is TwoTrack:
        return _subclassed(prepared, continuous_two_track, _TWO_TRACK)
    if kind is MechanismFmu:
        return _subclassed(prepared, continuous_mechanism, _MECHANISM)
    if kind in (Tire, RingTire):
        return _subclassed(prepared, continuous_tire, _TIRE)
    if kind is ContactPoint:
        return _subclassed(prepared, continuous_contact_point, _CONTACT_POINT)
    as_they_are = {FlexibleBody: _BODY, Damper: _DAMPER, DamperNetwork: _DAMPER_NETWORK}
    if kind in as_they_are:
        return ContinuousForm(prepared, as_they_are[kind])
    if kind.derive is Component.derive or kind.__module__.startswith("fmu_components."):
        return None
    return ContinuousForm(prepared, is_built_in=False)
