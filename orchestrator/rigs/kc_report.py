"""A vehicle's K&C results: measured, and as tables, plots and CSV files."""

import csv
import html
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.core.errors import InputError, refuse_together
from fmu_components.structure.arrays import Array, one_thread
from orchestrator.composition.standing import judge_stance
from orchestrator.reports.page import Figure, figure, page, traces
from orchestrator.rigs.kc_gradients import SIZES, Gradient, WheelGradients, roll_moment, steer_angles
from orchestrator.rigs.kc_sweeps import AxleTests, standing_rises
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.schema import VehicleScenario
from orchestrator.suspension.rig import open_rig

_INPUTS = {
    "bounce": ("wheel travel in jounce", "mm"),
    "roll": ("roll, left side up", "deg"),
    "steer": ("hand-wheel angle, left", "deg"),
    "lateral": ("force to the left on each wheel", "kN"),
    "braking": ("braking force on each wheel", "kN"),
    "driving": ("driving force on each wheel", "kN"),
    "aligning": ("moment to the left on each wheel", "N.m"),
}
_READINGS = {
    "load": ("wheel load", "kN"),
    "toe": ("toe-in", "deg"),
    "camber": ("camber", "deg"),
    "steer": ("steer angle, left", "deg"),
    "stroke": ("damper extension", "mm"),
    "contact.y": ("contact point, left", "mm"),
    "centre.x": ("wheel centre, forward", "mm"),
    "centre.y": ("wheel centre, left", "mm"),
}
_PLOTS = {
    "bounce": ("load", "toe", "camber", "contact.y", "centre.x", "stroke"),
    "roll": ("toe", "camber"),
    "steer": ("steer", "camber"),
    "lateral": ("toe", "camber", "centre.y"),
    "braking": ("toe", "centre.x", "load"),
    "driving": ("toe", "centre.x"),
    "aligning": ("toe",),
}
_COLUMNS = {"travel": "m", "steer": "rad", "toe": "rad", "camber": "rad", "dive": "rad", "load": "N", "stroke": "m"}
_HEADING = (
    "Kinematics and compliance, with the body held at its standing height, the brakes on and rigid tires. "
    "The hand wheel is held, with the power assist of 100 km/h. Angles are against the body."
)


@dataclass
class Results:
    axles: list[AxleTests]
    wheels: dict[str, WheelGradients]
    gradients: dict[str, list[Gradient]]
    """By corner."""
    notes: list[str]

    def rows(self, digits: int | None = None) -> list[list[str]]:
        """Test, name, unit and a value for each wheel. Without `digits` they are rounded to be read."""
        cells: dict[tuple[str, str, str], dict[str, float]] = {}
        for corner, gradients in self.gradients.items():
            for test, name, unit, value in gradients:
                cells.setdefault((test, name, unit), {})[corner] = value / SIZES[unit]
        order, rows = list(dict.fromkeys(test for test, _, _ in cells)), []
        for key in sorted(cells, key=lambda key: order.index(key[0])):
            largest = max(map(abs, cells[key].values()))
            places = digits or (0 if largest >= 100.0 else 1 if largest >= 10.0 else 2 if largest >= 1.0 else 3)
            shown = {corner: f"{round(value, places) + 0.0:.{places}f}" for corner, value in cells[key].items()}
            rows.append([*key, *(shown.get(corner, "") for corner in self.gradients)])
        return rows

    def table(self) -> list[list[str]]:
        """With a header, and each test's name only once."""
        rows = [["Test", "Result", "Unit", *self.gradients], *self.rows()]
        return [rows[0], *([row[0] * (row[0] != above[0]), *row[1:]] for above, row in pairwise(rows))]


def measure(scenario: Scenario, announce: Callable[[str], None] = lambda _: None) -> Results:
    if not isinstance(spec := scenario.spec, VehicleScenario):
        raise InputError("has no `vehicle` to put on the rig", spec.where())
    if not isinstance(vehicle := spec.vehicle, VehicleSpec):
        raise spec.error("the vehicle has tables, and the rig needs a linkage", "vehicle")
    with scenario.parameters.in_force(), one_thread():
        stance = judge_stance(scenario, vehicle, alone=True)
        refuse_together(stance.problems)
        with open_rig(vehicle, getattr(spec.components.chassis, "parts", "flexible"), stance.values, announce) as rig:
            rises = standing_rises(rig, stance.weight, stance.mass_centre)
            axles = [AxleTests(rig, name, rises, stance.notes) for name in vehicle.axles]
    wheels = {c: WheelGradients(tests, c, stance.mass_centre) for tests in axles for c in tests.axle.corners}
    return Results(axles, wheels, {corner: list(wheel) for corner, wheel in wheels.items()}, stance.notes)


def _plot(test: str, title: str, unit: str, curves: Iterable[tuple[str, Array, Array]], *against: str) -> Figure:
    name, own = against or _INPUTS[test]
    scaled = ((label, x / SIZES[own], y / SIZES[unit]) for label, x, y in curves)
    lines = traces(scaled)
    for line in lines[1::2]:  # the right wheel's often lies on the left's
        line["line"] |= {"dash": "dash", "width": 2}
    return figure(f"{test.capitalize()}: {title}", unit, lines, f"{name}, {own}")


def _curves(axles: list[AxleTests], test: str, reading: str) -> Iterator[tuple[str, Array, Array]]:
    """Points count from where they stand."""
    name, _, axis = reading.partition(".")
    for tests in axles:
        for corner in tests.axle.corners if (sweep := tests.sweeps.get(test)) else ():
            assert sweep
            values = sweep.of(corner, name)
            yield corner, sweep.inputs, (values - values[sweep.middle])[:, "xyz".index(axis)] if axis else values


def _figures(results: Results) -> Iterator[Figure]:
    axles, steered = results.axles, [tests for tests in results.axles if tests.axle.steering]
    for test, readings in _PLOTS.items():
        if test == "roll":
            yield _plot(test, "moment", "N.m", ((t.name, t.sweeps[test].inputs, roll_moment(t)) for t in axles))
        yield from (_plot(test, *_READINGS[reading], _curves(axles, test, reading)) for reading in readings)
        if test == "steer":
            sweeps = [(tests.name, tests.sweeps[test], steer_angles(tests).mean(axis=0)) for tests in steered]
            ratios = ((name, sweep.inputs, 1.0 / np.gradient(mean, sweep.inputs)) for name, sweep, mean in sweeps)
            yield _plot(test, "ratio", "", ratios)
            inside = (corner for tests in steered for corner in tests.axle.corners)
            shares = ((f"{corner} inside", *results.wheels[corner].ackermann()) for corner in inside)
            yield _plot(test, "Ackermann", "%", shares, "inner wheel's steer angle", "deg")


def _html_tables(results: Results) -> str:
    """Kinematics beside compliance."""

    def line(row: list[str]) -> str:
        words = "".join(f"<th>{html.escape(cell)}</th>" for cell in row[:3])
        numbers = "".join(f'<td style="text-align:right;padding-left:1rem">{html.escape(c)}</td>' for c in row[3:])
        return f"<tr>{words}{numbers}</tr>"

    header, *rows = results.table()
    cut = [row[0] for row in rows].index("Lateral force")
    halves = ("".join(map(line, [header, *half])) for half in (rows[:cut], rows[cut:]))
    return "".join(f'<table style="font-size:13px">{half}</table>' for half in halves)


def _curve_rows(results: Results) -> Iterator[list[str]]:
    points = [f"{name}.{axis} [m]" for name in ("centre", "contact") for axis in "xyz"]
    readings = [f"{name} [{unit}]" for name, unit in _COLUMNS.items()]
    yield ["test", "corner", "input", "input_unit", *readings, *points, "rack [m]", "hand_wheel_torque [N.m]"]
    for tests in results.axles:
        for test in (test for test in _INPUTS if test in tests.sweeps):
            unit = {"mm": "m", "deg": "rad", "kN": "N", "N.m": "N.m"}[_INPUTS[test][1]]
            for corner in tests.axle.corners:
                for given, pose in zip(*tests.sweeps[test]):
                    wheel = pose.wheels[corner]
                    values = (
                        *(getattr(wheel, n) for n in _COLUMNS),
                        *wheel.centre,
                        *wheel.contact,
                        pose.rack,
                        pose.torque,
                    )
                    yield [test, corner, f"{given:.8g}", unit, *(f"{value:.8g}" for value in values)]


def write_results(results: Results, name: str, folder: Path) -> None:
    gradients = [results.table()[0], *results.rows(6)]
    for file_name, rows in ("gradients.csv", gradients), ("curves.csv", _curve_rows(results)):
        with (folder / file_name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
    content = page(name, _HEADING, _html_tables(results), results.notes, _figures(results))
    (folder / "report.html").write_text(content, encoding="utf-8")
