"""Whether a vehicle can stand on level ground, and if not, why. It is judged before any FMU is built."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fmu_components.chassis.component import Chassis
from fmu_components.chassis.prepare import ChassisAssembly
from fmu_components.chassis.variables import ChassisData
from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.core.component import Prepared
from fmu_components.core.constants import GRAVITY
from fmu_components.core.errors import InputError
from fmu_components.structure.arrays import Array
from fmu_components.tire.files import tire_size
from fmu_components.vehicle.options import ChassisOptions, ChassisSettings
from orchestrator.composition.components import PreparedInstance, prepare_parts
from orchestrator.composition.fmi_parameters import check_parameters, declared_variables
from orchestrator.composition.memo import fingerprint, lasting_fingerprint, remembered
from orchestrator.composition.small_motions import SmallMotions
from orchestrator.composition.steering_check import check_steering
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.schema import VehicleScenario
from orchestrator.scenario.slots import OwnSlot

_HELD = 1e11
_LOWEST_FREQUENCY = 0.55
"""In Hz, of a wheel's load on its wheel rate."""
_OVERLOAD = 2.5
"""Of a tire's nominal load."""
_FREEDOMS = {0: "move fore and aft", 1: "move sideways", 3: "change its camber", 4: "wind up", 5: "steer"}
_SOUND: dict[tuple[bytes | None, ...], tuple[float, Array]] = {}
"""The weight and mass centre of each vehicle that passed without a note, since case after case has the same."""


class StaticTire(NamedTuple):
    radius: float
    rate: float
    nominal_load: float


@dataclass(frozen=True)
class EquilibriumReport:
    weight: float
    mass_centre: Array
    """Of all that the wheels carry, in the design position."""
    values: dict[str, float]
    """The chassis's FMI parameters that the scenario sets."""
    problems: list[InputError]
    """With those parameters."""
    notes: list[str]


class _EquilibriumCheck:
    def __init__(
        self,
        vehicle: VehicleSpec,
        chassis: Chassis,
        data: ChassisData,
        values: dict[str, float],
        tires: list[StaticTire],
    ) -> None:
        self.tires = tires
        self.radius = self.tires[0].radius if self.tires else vehicle.rolling_radius
        self.vehicle, self.data, self.model = vehicle, data, SmallMotions(chassis, data, values)
        self.corners, self.names = [wheel.label for wheel in chassis.wheel], [body.label for body in chassis.body]
        model, rotors, bodies = self.model, data.mechanism.rotors, chassis.mechanism.bodies
        self.weight, self.rest = float(model.masses.sum()) * GRAVITY, np.zeros(model.size)
        self.centres = np.array([bodies[rotor.carrier].position + rotor.hub for rotor in rotors])
        self.hubs = np.array([model.motion(rotor.carrier, rotor.hub) for rotor in rotors])
        self.rises = self.hubs[:, 2]
        levers = np.column_stack([np.ones(len(rotors)), (self.centres - model.mass_centre)[:, :2]])
        balancing = np.linalg.lstsq(levers.T, [self.weight, 0.0, 0.0])[0]
        self.usual_loads = np.maximum(balancing, 0.25 * self.weight / len(rotors))
        """Those of a car on equal springs."""
        carriers = {model.leaders[rotor.carrier] for rotor in rotors}
        shares = model.masses / model.masses.sum()
        sprung = {i for i, share in enumerate(shares) if share > (0.2 if i in carriers else 0.15)}
        frames = sprung | {data.body, *(wheel.frame for wheel in data.wheels)}
        self.clamps = np.vstack([self.rises, *(model.motion(frame) for frame in frames)])
        self.travels = self.rises - [model.motion(wheel.frame, wheel.design)[2] for wheel in data.wheels]
        self.supports = np.vstack([self.rises, model.motion(data.body)[[0, 1, 5]]])

    def _on_rig(self, loads: Array) -> Array:
        """The motion with the body clamped and the wheels at their heights."""
        return self.model.solve(self.rest, self.clamps, _HELD, loads)

    def _at_springs(self, wheel: int, cause: str) -> InputError:
        side = self.vehicle.sides()[self.corners[wheel]]
        name = next((name for name, spring in side.springs.items() if {"rate", "file"} & spring.model_fields_set), "")
        return side.error(cause, "springs", name)

    def _tire_springs(self) -> tuple[Array, Array]:
        """Each wheel's overlap with the ground in the design position, and its rate. Unknown tires all touch there."""
        mean, count = self.weight / len(self.corners), len(self.corners)
        if not self.tires:
            return np.full(count, 0.02), np.full(count, mean / 0.02)
        radii, rates, _ = np.transpose(self.tires)
        overlaps = radii - self.centres[:, 2]
        return overlaps + mean / rates.mean() - np.median(overlaps), rates

    def lifting_payloads(self) -> Iterator[InputError]:
        """With tires that could also pull, each payload has a share of its own in each axle's load."""
        model, (overlaps, rates) = self.model, self._tire_springs()
        if not (masses := model.masses[self.data.payloads]).any():
            return
        weights = [-mass * GRAVITY * model.motion(body)[2] for mass, body in zip(masses, self.data.payloads)]
        loads = np.transpose([model.unbalanced(self.rest) + rates * overlaps @ self.rises, *weights])
        sunk = -self.rises @ model.solve(self.rest, self.supports, np.append(rates, [_HELD] * 3), loads)
        sunk[:, 0] += overlaps
        by_axle = (rates[:, None] * sunk).reshape(-1, 2, len(masses) + 1).sum(axis=1)
        if (by_axle[:, 0] - by_axle[:, 1:].sum(axis=1)).min() > 0.0:  # else they are not to blame
            for axle, (load, *shares) in zip(self.vehicle.all_axles(), by_axle):
                name, payload = list(self.vehicle.all_payloads().items())[worst := int(np.argmin(shares))]
                if load <= 0.0:
                    cause = f"the payload '{name}' of {masses[worst]:.0f} kg lifts the axle '{axle}' off the ground"
                    yield payload.error(
                        f"{cause}, which is {-load / GRAVITY:.0f} kg short; move it or lighten it", "at"
                    )

    def tipping(self) -> Iterator[InputError]:
        """Seen from a point inside the wheels, they leave no gap of half a turn."""
        x, y, _ = (self.centres - self.model.mass_centre).T
        bearings = np.sort(np.arctan2(y, x))
        if np.diff(bearings, append=bearings[0] + math.tau).max() > math.pi + 1e-9:
            side = "left" if y[np.abs(x).argmin()] < 0.0 else "right"
            way = "behind the last axle" if x.min() > 0 else "ahead of the first axle" if x.max() < 0 else ""
            at = "x = {:.3f} m, y = {:.3f} m".format(*self.model.mass_centre.round(3) + 0.0)
            cause = f"its mass centre, at {at} with all parts and payloads, is {way or f'{side} of the wheels'}"
            yield self.vehicle.error(f"{cause}, so it tips over", "bodies", "body", "centre")

    def free_steering(self) -> Iterator[InputError]:
        """Wheels that steer freely together have their tie rods, so the fault is between those and the hand wheel."""
        steers = self.hubs[:, 5]
        compliances = steers @ self._on_rig(steers.T)
        for number, axle in enumerate(self.vehicle.all_axles().values()):
            left, right = 2 * number, 2 * number + 1
            if self._is_free(left, abs(compliances[left, right]) * self.radius**2):
                cause = f"wheels {self.corners[left]} and {self.corners[right]} are free to steer together"
                if spec := axle.steering:
                    hint = "it is not the rack's or the box's, or a link from it is missing, or the column is too soft"
                    yield spec.error(f"{cause}, so the joint '{spec.joint}' does not hold them: {hint}", "joint")
                else:
                    yield axle.error(f"{cause}, and the axle has no `steering` or link that holds them")

    def _is_free(self, wheel: int, compliance: float) -> bool:
        """A sound linkage yields to a tenth of the wheel load by about a hundredth of what counts as free here."""
        unsprung = self.model.masses[self.data.mechanism.rotors[wheel].carrier]
        load = min(self.weight / len(self.corners), 20.0 * unsprung * GRAVITY)  # an overload is not the linkage's fault
        return bool(compliance * 0.1 * load > 0.2 * self.radius)

    def steer_gains(self) -> Array:
        """Each wheel's steer angle per angle of the hand wheel."""
        return np.asarray(self.hubs[:, 5] @ self._on_rig(self.model.steering_loads))

    def free_linkages(self) -> Iterator[InputError]:
        rows = (self.hubs * np.repeat([1.0, self.radius], 3)[:, None])[:, list(_FREEDOMS)]
        responses = self._on_rig(rows.reshape(-1, self.model.size).T).reshape(self.model.size, *rows.shape[:2])
        for wheel, (corner, side) in enumerate(self.vehicle.sides().items()):
            compliances, shapes = np.linalg.eigh(rows[wheel] @ responses[:, wheel])
            if self._is_free(wheel, compliances[-1]):
                freedom = list(_FREEDOMS.values())[np.abs(shapes[:, -1]).argmax()]
                cause = f"the linkage leaves wheel {corner} free to {freedom}"
                hint = f"a link or joint that holds '{side.wheel.carrier}' is missing or far too soft"
                yield side.error(f"{cause}; {hint}", "wheel")

    def loose_bodies(self) -> Iterator[InputError]:
        model = self.model
        clamps = np.vstack([self.rises, model.motion(self.data.body)])
        q = model.solve(self.rest, clamps, _HELD, model.unbalanced(self.rest))
        moves = [np.linalg.norm(model.motion(index + 1)[:3] @ q) for index in range(len(self.names))]
        if max(moves) > 1.0:
            name = self.names[int(np.argmax(moves))]
            cause = f"its joints leave '{name}' free to fall or swing; a mount or link is missing or far too soft"
            yield self.vehicle.error(cause, "bodies", name)

    def weak_springs(self) -> Iterator[InputError]:
        """Wheel rates are those of all wheels rising together, so that anti-roll bars do not count."""
        rates = _HELD * (1.0 - self.rises @ self._on_rig(_HELD * self.rises.sum(axis=0)))
        for wheel, (load, rate) in enumerate(zip(self.usual_loads, rates)):
            if rate < load / GRAVITY * (math.tau * _LOWEST_FREQUENCY) ** 2:
                usual = load / GRAVITY * (math.tau * 1.3) ** 2
                cause = f"the springs at wheel {self.corners[wheel]} are missing or far too weak"
                figures = f"its wheel rate is {abs(rate) / 1e3:.1f} N/mm, where about {usual / 1e3:.0f} would suit"
                yield self._at_springs(
                    wheel, f"{cause}: {figures} its {load / GRAVITY:.0f} kg. A bare `rate` is in N/m"
                )

    def settle(self) -> tuple[Array, Array]:
        """The coordinates and the wheel loads, by short Newton steps.

        The chassis's statics cannot serve: they take a tire for a linear spring that also pulls, so no wheel lifts, and
        they take over 50 times as long, in each run and in each case of a study.
        """
        model, q, (overlaps, rates) = self.model, self.rest.copy(), self._tire_springs()
        for _ in range(100):
            loads = rates * np.maximum(overlaps - self.rises @ q, 0.0)
            slopes = np.append(rates * (loads > 0.0), [_HELD] * 3)
            change = model.solve(q, self.supports, slopes, model.unbalanced(q) + loads @ self.rises)
            size = np.abs(np.vstack([self.travels, self.rises]) @ change).max() / self.radius
            q += change * min(1.0, 0.05 / max(size, 1e-12))
            if size < 1e-4 or np.abs(self.travels @ q).max() > 1.1 * self.radius:
                break
        return q, rates * np.maximum(overlaps - self.rises @ q, 0.0)

    def on_stops(self, q: Array, loads: Array) -> Array:
        """The share of each wheel's load that springs carry which are out of contact in the design position."""
        forces, rates = self.model.springs(self.rest)
        stops = np.where((forces == 0.0) & (rates == 0.0), self.model.springs(q)[0], 0.0)
        carried = -_HELD * self.rises @ self._on_rig(stops @ self.model.extensions)
        return np.asarray(carried / np.maximum(loads, 0.5 * self.usual_loads))

    def equilibrium_problems(self, notes: list[str]) -> Iterator[InputError]:
        q, loads = self.settle()
        travels, shares, radius = self.travels @ q, self.on_stops(q, loads), self.radius
        for wheel, (corner, travel, share) in enumerate(zip(self.corners, travels, shares)):
            rests = f"wheel {corner} stands {abs(travel) * 1e3:.0f} mm into {'jounce' if travel > 0 else 'rebound'}"
            if abs(travel) > radius:
                cause = f"the springs at wheel {corner} are far too {'weak' if travel > 0 else 'strong'} for the load"
                yield self._at_springs(
                    wheel, f"{cause}: its travel passes {radius * 1e3:.0f} mm; check their `preload`"
                )
            elif share > 0.6:
                cause = f"{rests}, and its bump stop carries {share:.0%} of its load"
                yield self._at_springs(wheel, f"{cause}; the springs are far too weak for the masses")
            elif share > 0.3:
                notes.append(f"{rests}, and its bump stop carries {share:.0%} of its load; check the springs' preload")
            elif share < -0.3 and loads[wheel]:
                notes.append(f"{rests}, against its rebound stop; check the springs' preload")
            elif travel - travels[wheel ^ 1] > 0.06 * radius:
                gap = f"{(travel - travels[wheel ^ 1]) * 1e3:.0f} mm further in jounce than {self.corners[wheel ^ 1]}"
                notes.append(f"the vehicle leans: wheel {corner} stands {gap}; check preloads and wheel centres")
        overloads = {corner: load / tire.nominal_load for corner, load, tire in zip(self.corners, loads, self.tires)}
        if overloads and overloads[worst := max(overloads, key=overloads.__getitem__)] > _OVERLOAD:
            carries = f"wheel {worst} stands with {overloads[worst]:.1f} times the nominal load of its tires"
            notes.append(f"{carries}; check the tire file and the masses")
        for corner, load in zip(self.corners, loads if np.abs(travels).max() <= radius else ()):
            if not load:
                hint = "check the height of its centre, its tire's size, the springs' preloads and where the masses are"
                yield self.vehicle.sides()[corner].error(f"wheel {corner} carries no load; {hint}", "wheel")


def _tires(scenario: Scenario) -> list[StaticTire]:
    """By corner, or none unless all are known."""
    files = [getattr(scenario.slot("tire", corner), "file", "") for corner in scenario.corners()]
    read = {file: remembered(tire_size, Path(file)) for file in dict.fromkeys(files) if file}
    counts = Counter(scenario.tires().values()).values()
    tires = [
        StaticTire(read[f].radius, count * read[f].rate, count * read[f].nominal_load)
        for f, count in zip(files, counts)
        if f
    ]
    return tires if all(files) and all(tire.rate > 0.0 for tire in tires) else []


def _may_be_held_up(scenario: Scenario) -> bool:
    """Whether something other than the vehicle's own parts may carry it, such as an air spring in a damper's slot."""
    dampers = (scenario.slot("damper", corner) for corner in scenario.corners())
    overridden = any("external" in name.lower() or "damper" in name.lower() for name in scenario.spec.inputs)
    return bool(scenario.extras) or overridden or any(isinstance(slot, OwnSlot) for slot in dampers)


def _rigid_chassis(vehicle: VehicleSpec) -> Prepared:
    return ChassisAssembly(vehicle, ChassisOptions(parts="rigid")).prepared(flexible=False)


def check_equilibrium(
    scenario: Scenario, vehicle: VehicleSpec, prepared: Prepared | None = None, *, alone: bool = False
) -> EquilibriumReport:
    """Raises an InputError if the vehicle cannot stand. Unless it is `alone`, the user's components may excuse that."""
    prepared = prepared or remembered(_rigid_chassis, vehicle)
    chassis, data, notes = prepared.component, prepared.data, list[str]()
    assert isinstance(chassis, Chassis)
    assert isinstance(data, ChassisData)
    slot = scenario.slots()["chassis"]
    declared = declared_variables("chassis", chassis, "parameter") if slot.parameters else {}
    checked = check_parameters("chassis", slot, declared)
    values = {name: float(value) for name, value in checked.values.items()}
    tires = _tires(scenario)
    key = lasting_fingerprint(prepared), fingerprint((vehicle, values, tires))
    if key in _SOUND:
        return EquilibriumReport(*_SOUND[key], values, checked.problems, notes)
    elements = [*(joint.ends for joint in data.mechanism.joints), *(line.ends for line in data.mechanism.lines)]
    check = _EquilibriumCheck(vehicle, chassis, data, values, tires)
    if all(ends.bodies.a and ends.bodies.b for ends in elements):  # else it is tied to the ground
        stages = (
            check.lifting_payloads(),
            check.tipping(),
            check.free_steering(),
            check.free_linkages(),
            check.weak_springs(),
            check.loose_bodies(),
        )
        if causes := next(filter(None, map(list, (*stages, check.equilibrium_problems(notes)))), []):
            if alone or not _may_be_held_up(scenario):
                raise InputError("the vehicle cannot stand:", code="no_equilibrium", problems=causes)
            notes += [f"unless your components carry it, the vehicle cannot stand: {cause}" for cause in causes]
        else:
            ahead = check.centres[:, 0] - check.model.mass_centre[0]
            notes += check_steering(vehicle, check.steer_gains(), ahead)
    if not notes and all(key):
        _SOUND[key] = check.weight, check.model.mass_centre
    return EquilibriumReport(check.weight, check.model.mass_centre, values, checked.problems, notes)


def checked_parts(scenario: Scenario) -> tuple[list[PreparedInstance], list[str]]:
    """The scenario's parts, and notes on a vehicle that stands badly. Only a built-in linkage is judged."""
    spec = scenario.spec
    if not (
        isinstance(spec, VehicleScenario)
        and isinstance(vehicle := spec.vehicle, VehicleSpec)
        and isinstance(slot := spec.components.chassis, ChassisSettings)
    ):
        return prepare_parts(scenario), []
    if slot.model == "two_track":  # its tables are derived from the linkage, so that must stand first
        notes = check_equilibrium(scenario, vehicle).notes
        return prepare_parts(scenario), notes
    parts = prepare_parts(scenario)
    (chassis,) = (part.source for part in parts if part.name == "chassis" and isinstance(part.source, Prepared))
    return parts, check_equilibrium(scenario, vehicle, chassis).notes
