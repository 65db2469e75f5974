"""What a reader of a finished run should be warned of."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fmu_components.core.component import Prepared
from fmu_components.tire.variables import TireData
from orchestrator.composition.system import System
from orchestrator.evaluation.control_loss import in_a_phrase
from orchestrator.evaluation.couplings import LARGEST_SHARE
from orchestrator.evaluation.layout import corners, tires
from orchestrator.results.abs_faults import abs_faults, esc_faults, lost_air
from orchestrator.results.out_of_range import inputs_out_of_range
from orchestrator.results.result import Result, other_results
from orchestrator.scenario.others import in_words
from orchestrator.scenario.schema import VehicleScenario

_EMPTY = 0.02
"""The state of charge below which a battery's power falls."""
_LARGEST_FLEX = 0.2
_LARGEST_TURN = 0.05
"""In rad a step. Stiff joints can start to ring at about twice this."""


def _past_the_road_file(result: Result, system: System) -> Iterator[str]:
    spec = system.scenario.spec
    if isinstance(spec, VehicleScenario) and spec.road.file and not spec.road.repeat:
        data = (part.source.data for part in system.parts if isinstance(part.source, Prepared))
        grids = (each.road.grids[0] for each in data if isinstance(each, TireData))
        ends = [grid.along.last for grid in grids if not grid.repeats]
        reached = spec.initial.x + result.signals.get("chassis.distance", np.zeros(0))
        if ends and (past := np.flatnonzero(reached > ends[0])).size:
            yield f"{spec.road.file.name} ended at {ends[0]:g} m, after {result['time'][past[0]]:g} s; see `repeat`"


def _events(result: Result, system: System) -> Iterator[str]:
    for name, event in system.scenario.spec.events.items():
        fired = np.flatnonzero(result[f"event.{name}.fired"])
        if not fired.size:
            yield f"the event '{name}' never fired"
        elif event.stop:
            yield f"the event '{name}' ended the run at {result['time'][fired[0]]:g} s"


def _control_loss(result: Result, system: System) -> Iterator[str]:
    """Without figures, so that a study can count the cases that have the note."""
    losses = dict(result.summary["control_loss"])
    if system.plan.bounds and losses.pop("rolled_over", None):
        yield f"the vehicle rolled over, which ended the run at {result['time'][-1]:g} s"
    if losses:
        yield in_a_phrase(losses)


def _no_stop(result: Result, system: System) -> Iterator[str]:
    if not result.metrics or result.metrics["stopping_distance"] is not None or result.status != "completed":
        return
    if getattr(system.scenario.spec, "replay", None):  # it ends with its log
        return
    stops, end = result.summary["stops"], result["time"][-1]
    is_braking = stops[-1]["brake_time"] + stops[-1]["braking_time"] > end - 1e-6
    torques = {f"chassis.wheel.{corner}.brake_torque" for corner in corners(result.signals)} & result.signals.keys()
    only_lifted_off = bool(torques) and not any(result[name][-1] for name in torques)
    if is_braking and not only_lifted_off and end > system.scenario.spec.duration - 1e-6:
        yield "the vehicle was still moving when `duration` ran out"


def _start_in_the_air(result: Result, system: System) -> Iterator[str]:
    tire_parts = (part for part in system.parts if part.kind == "tire" and part.prefix == system.scenario.prefix)
    names = {f"chassis.wheel.{corner}.vertical_load" for corner in corners(result.signals)} & result.signals.keys()
    first_loads = [load for name in names for load in result[name][:1]]
    if any(part.built_in_interface for part in tire_parts) and first_loads and not any(first_loads):
        cause = "your tire gave neither a force nor a stiffness at the height of the wheel centres; check its radius"
        yield f"the vehicle started in the air, since {cause}"


def run_notes(result: Result, system: System) -> Iterator[str]:
    yield from _of_one(result, system)
    yield from inputs_out_of_range(result, system)
    for name, own in other_results(result).items():
        vehicle = system.scenario.others[name]
        yield from (in_words(vehicle.prefix, note) for note in _of_one(own, replace(system, scenario=vehicle)))


def _of_one(result: Result, system: System) -> Iterator[str]:
    yield from _start_in_the_air(result, system)
    yield from _control_loss(result, system)
    yield from _events(result, system)
    yield from _past_the_road_file(result, system)
    for name, coupling in result.summary["couplings"].items():
        if coupling["worst_share"] > LARGEST_SHARE:
            share = f"{100.0 * coupling['worst_share']:.0f} % of the energy it passed"
            yield f"the step is too long for the coupling of {name}: at worst its error was {share}"
    every_tire = (tire for corner in corners(result.signals) for tire in tires(result.signals, corner))
    if outside := [tire for tire in every_tire if np.any(result.signals.get(f"tire.{tire}.out_of_range", 0.0))]:
        beyond = "past its slips the force opposes the sliding, and the others are held to it"
        yield f"slip, load, camber or pressure left the tire file's fitted range at {', '.join(outside)}; {beyond}"
    yield from abs_faults(result.signals)
    yield from esc_faults(result.signals)
    yield from lost_air(result.signals)
    is_empty = result.signals.get("powertrain.battery.state_of_charge", np.ones(1)) < _EMPTY
    if is_empty.any():
        yield f"the battery was nearly empty from {result['time'][is_empty.argmax()]:g} s, which limits the drive"
    yield from _no_stop(result, system)
    for name in ("chassis.largest_flex", "mechanism.largest_flex"):
        if (flex := np.max(result.signals.get(name, 0.0), initial=0.0)) > _LARGEST_FLEX:
            yield f"a flexible body deformed by {flex:.2g} rad, too far for linear modes; a rod can have `segments`"
    if "mechanism.fastest_turn" in result.signals:
        turn = result["mechanism.fastest_turn"].max(initial=0.0) * result.summary["step"]
        if turn > _LARGEST_TURN:
            yield f"a body turned {turn:.2g} rad in one step; above {_LARGEST_TURN} rad, check with a shorter `step`"
