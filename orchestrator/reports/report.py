"""report.html: one self-contained page with the summary and interactive plots."""

import html
import itertools
import math
import re
from collections import defaultdict

import numpy as np

from fmu_components.registry import MODELS
from fmu_components.vehicle.model import Plot
from orchestrator.evaluation.control_loss import in_a_phrase
from orchestrator.evaluation.couplings import Coupling
from orchestrator.evaluation.diagrams import read_diagrams
from orchestrator.evaluation.label import DEGREES
from orchestrator.evaluation.layout import corners, over_tires
from orchestrator.evaluation.manoeuvres import MANOEUVRES
from orchestrator.evaluation.ride import seat_spectrum
from orchestrator.evaluation.signals import Series
from orchestrator.evaluation.stretches import is_long, outlined
from orchestrator.reports.brake_figures import brake_figures
from orchestrator.reports.diagram_figures import figure_of
from orchestrator.reports.page import (
    COLOURS,
    MAX_POINTS,
    Figure,
    columns,
    figure,
    number_table,
    page_bytes,
    spectrum,
    table,
    thinned,
    trace,
    traces,
)
from orchestrator.reports.stop_figures import sideslip_figure, stop_figures
from orchestrator.reports.truck_figures import CAR_WHEELS, truck_figures
from orchestrator.results.digest import metric_rows, stop_rows, timing_lines
from orchestrator.results.display import estimates_grid
from orchestrator.results.result import Result, other_results
from orchestrator.results.saving import replace_file
from orchestrator.wiring.connections import MAIN

_MAX_CURVES = 10
_MAX_OWN_PLOTS = 24
_INK, _GREY = "#1c1c1c", "#8a8a8a"


_BY_STAGE = dict.fromkeys(plot for model in sorted(MODELS, key=lambda each: each.stage) for plot in model.plots)
_PLOTS = sorted(_BY_STAGE, key=lambda plot: plot.lead or math.inf)
_ON_REQUEST = (
    Plot("Hand-wheel torque", "N·m", 1.0, others=(("chassis.steering.torque", "hand wheel"),)),
    Plot("Roll and pitch", "°", DEGREES, others=(("chassis.roll", "roll"), ("chassis.pitch", "pitch"))),
    Plot("Slip angle", "°", DEGREES, "tire.{}.slip_angle"),
    Plot("Offset from the path", "m", 1.0, others=(("driver.path.error", "positive to the left"),)),
)
"""Only a manoeuvre's report has these, if it names them."""
_OVERLAID = (
    ("Speed", "km/h", 3.6, "chassis.speed"),
    ("Position along x", "m", 1.0, "chassis.position.x"),
    ("Longitudinal acceleration", "m/s²", 1.0, "chassis.acceleration.x"),
    ("Lateral position", "m", 1.0, "chassis.position.y"),
    ("Lateral acceleration", "m/s²", 1.0, "chassis.acceleration.y"),
    ("Yaw rate", "°/s", DEGREES, "chassis.yaw_rate"),
)


_MECHANISM_PLOTS = {
    "Sensor position": r"sensor\.(\w+)\.position\.(\w)",
    "Sensor velocity": r"sensor\.(\w+)\.velocity\.(\w)",
    "Sensor acceleration": r"sensor\.(\w+)\.acceleration\.(\w)",
    "Sensor angular velocity": r"sensor\.(\w+)\.angular_velocity\.(\w)",
    "Joint angle": r"joint\.(\w+)\.angle",
    "Joint travel": r"joint\.(\w+)\.travel",
    "Joint force": r"joint\.(\w+)\.force\.(\w)",
    "Joint moment": r"joint\.(\w+)\.moment\.(\w)",
    "Force in springs and distances": r"line\.(\w+)\.force",
    "Applied force": r"force\.(\w+)\.value",
    "Applied torque": r"torque\.(\w+)\.value",
    "Energy": r"energy\.(\w+)",
}


def _signal_figure(result: Result, plot: Plot, time: Series) -> Figure:
    """More than four wheels have a colour for each axle, are dotted on the right, and have fewer points each."""
    signals = outlined(result.signals)
    wheels, drawn = corners(signals) if plot.per_wheel else [], []
    per_colour, most = (2, MAX_POINTS * CAR_WHEELS // len(wheels)) if len(wheels) > CAR_WHEELS else (1, MAX_POINTS)
    if is_long(result.signals):  # each stretch of the plot is then a full stroke, which is slow to draw
        most //= 2

    def draw(legend: str, values: Series, colour: str, dash: str = "solid") -> None:
        values = np.clip(plot.scale * values, *plot.limits) if plot.limits else plot.scale * values
        drawn.append(trace(legend, time, values, colour, most))
        drawn[-1]["line"]["dash"] = dash

    for index, corner in enumerate(wheels):
        if (name := plot.per_wheel.format(corner)) in result.signals:
            _, is_force, axis = plot.per_wheel.partition("tire.{}.force.")
            values = over_tires(signals, corner, f"force.{axis}") if is_force else signals[name]
            draw(corner, values, COLOURS[index // per_colour % len(COLOURS)], ("solid", "dot")[index % per_colour])
    for (name, legend), colour in zip(plot.others, (_INK, _GREY) if wheels else itertools.cycle(COLOURS)):
        if name in result.signals:
            draw(legend, signals[name], colour)
    return figure(plot.title, plot.unit, drawn)


def _mechanism_plots(result: Result) -> list[Plot]:
    """One plot for each kind of signal, with the first few signals of that kind that move."""
    plots = []
    for title, pattern in _MECHANISM_PLOTS.items():
        matches = [match for name in result.signals if (match := re.fullmatch(rf"mechanism\.{pattern}", name))]
        moving = (
            match for match in matches if np.ptp(result[match[0]]) > 1e-7 or np.abs(result[match[0]]).max() > 1e-3
        )
        if shown := [(match[0], " ".join(match.groups())) for match in itertools.islice(moving, _MAX_CURVES)]:
            more = f" (the first {_MAX_CURVES})" if next(moving, None) else ""
            plots.append(Plot(title + more, result.units[shown[0][0]], 1.0, others=tuple(shown)))
    return plots


def plots_named(titles: tuple[str, ...]) -> list[Plot]:
    by_title = {plot.title: plot for plot in (*_PLOTS, *_ON_REQUEST)}
    return [by_title[title] for title in titles]


def _usual_plots(result: Result) -> list[Plot]:
    if "mechanism.energy.total" in result.signals:
        return _mechanism_plots(result)
    return [plot for name in result.summary["handling"] for plot in plots_named(MANOEUVRES[name].plots)] or [*_PLOTS]


def _own_plots(result: Result, names: list[str]) -> list[Plot]:
    """For the signals of users' components and overridden inputs: a plot for each component, unit and kind of name."""
    groups: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    wheels = "|".join(map(re.escape, corners(result.signals))) or "$^"
    for name in names:
        kind = re.sub(rf"(?<![A-Za-z\d])({wheels})(?![A-Za-z\d])|(?<=\[)\d+", "*", name)
        groups[name.partition(".")[0], result.units[name], kind if "*" in kind else ""].append(name)
    plots = []
    for (owner, unit, kind), members in groups.items():
        title = (kind or owner) + (f" (the first {_MAX_CURVES})" if len(members) > _MAX_CURVES else "")
        curves = tuple((name, name.partition(".")[2]) for name in members[:_MAX_CURVES])
        plots.append(Plot(title, "" if unit == "1" else unit, 1.0, others=curves))
    return plots[:_MAX_OWN_PLOTS]


def _worst(couplings: dict[str, dict[str, float]]) -> dict[str, dict[str, float]]:
    """As many as a plot can show, in their own order."""
    ranked = sorted(couplings, key=lambda name: -couplings[name]["worst_share"])[:_MAX_CURVES]
    return {name: each for name, each in couplings.items() if name in ranked}


def _error_curve(result: Result, coupling: Coupling) -> tuple[str, Series, Series]:
    points = []
    for part, error, _ in coupling.in_stretches(result.signals):
        points.append((part["time"][keep := thinned(error)], error[keep]))
    time, errors = np.concatenate(points, axis=1)
    return coupling.name, time, coupling.sign(error[-1]) * errors


def _coupling_figure(result: Result, couplings: list[Coupling]) -> Figure:
    shown = _worst(result.summary["couplings"])
    errors = (_error_curve(result, each) for each in couplings if each.name in shown)
    return figure("Energy error of each force coupling", "J", traces(errors))


def _joules(energy: float) -> str:
    return f"{energy / 1e3:.3g} kJ" if 999.0 < abs(energy) < 999e3 else f"{energy:.3g} J"


def _coupling_table(couplings: dict[str, dict[str, float]]) -> str:
    rows = [
        (name, _joules(each["error"]), _joules(each["exchanged"]), f"{100.0 * each['worst_share']:.2f} %")
        for name, each in _worst(couplings).items()
    ]
    title = "Coupling" if len(rows) == len(couplings) else f"Worst {len(rows)} of {len(couplings)} couplings"
    return number_table((title, "Energy error", "Exchanged", "Worst share"), rows)


def _by_kind(means: dict[str, float]) -> dict[str, float]:
    """More tires or dampers than a car has are summed."""
    kinds = defaultdict(list)
    for name in means:
        kinds[name.rpartition(".")[0] if re.search(r"(^|\.)(tire|damper)\.\w+$", name) else name].append(name)
    bars: dict[str, float] = {}
    for kind, names in kinds.items():
        own = {name: means[name] for name in names}
        bars |= {f"{kind} ({len(own)})": sum(own.values())} if len(own) > CAR_WHEELS else own
    return bars


def _timing_figures(result: Result, time: Series) -> list[Figure]:
    budget, means = 1e6 * result.summary["step"], _by_kind(result.summary["timing"]["components"])
    drawn = [
        trace("step", time[1:], 1e6 * outlined(result.step_times)["step"][1:], COLOURS[0]),
        trace(f"budget, {budget:g} µs", time[[0, -1]], np.full(2, budget), COLOURS[1]),
    ]
    bars = {
        "type": "bar",
        "x": list(map(html.escape, means)),
        "y": [1e6 * mean for mean in means.values()],
        "marker": {"color": COLOURS[0]},
    }
    by_component = {"xaxis": {"type": "category"}, "yaxis": {"title": {"text": "µs"}}, "showlegend": False}
    return [
        figure("Step time against the budget", "µs", drawn, type="log", dtick=1),
        {"title": "Mean time per step of each FMU", "data": [bars], "layout": by_component},
    ]


def _ride_figure(result: Result) -> Figure:
    curves = ((axis, *seat_spectrum(result.signals, axis)) for axis in "xyz" if result.summary["ride"])
    return spectrum("Spectrum of the seat's acceleration", "(m/s²)²/Hz", traces(curves), "frequency, Hz")


def _vehicle_figures(result: Result, time: Series) -> list[Figure]:
    usual = [_signal_figure(result, plot, time) for plot in _usual_plots(result)]
    place = sum(plot.lead > 0 for plot in _PLOTS) if result.metrics else 0
    signals = outlined(result.signals)
    leading = [sideslip_figure(signals)] if "spun" in result.summary["control_loss"] else []
    leading += [*stop_figures(result.summary["stops"]), _ride_figure(result)]
    return [*leading, *usual[:place], *brake_figures(signals, time), *truck_figures(signals, time), *usual[place:]]


def _figures_by_vehicle(result: Result, time: Series) -> list[Figure]:
    """Several vehicles are overlaid first. Then come the plots of each, like next to like."""
    if not (others := other_results(result)):
        return _vehicle_figures(result, time)
    vehicles, overlays, alike = {MAIN: result, **others}, [], defaultdict(list)
    for title, unit, scale, signal in _OVERLAID:
        curves = (
            (name, time, scale * outlined(own.signals)[signal])
            for name, own in vehicles.items()
            if signal in own.signals
        )
        overlays.append(figure(title, unit, traces(curves)))
    for name, own in vehicles.items():
        for each in _vehicle_figures(own, time):
            alike[each["title"]].append(each | {"title": f"{name}: {each['title']}"})
    return [*overlays, *itertools.chain(*alike.values())]


def write_report(result: Result, couplings: list[Coupling], own_signals: list[str]) -> None:
    summary, time = result.summary, outlined(result.signals)["time"]
    figures = []
    if len(time) > 1:
        figures = [*map(figure_of, read_diagrams(result.folder)), *_figures_by_vehicle(result, time)]
        figures += [_signal_figure(result, plot, time) for plot in _own_plots(result, own_signals)]
        figures += [_coupling_figure(result, couplings), *_timing_figures(result, time)]
    outcome = f'<span class="{summary["status"]}">({html.escape(summary["message"] or summary["status"])})</span>'
    header, *stops = stop_rows(summary)
    tables = columns(metric_rows(summary)) + number_table(header, stops) + table(timing_lines(summary))
    if losses := summary["control_loss"]:
        outcome += f' <span class="failed">{in_a_phrase(losses).capitalize()}.</span>'
    heading, tables = f"{html.escape(summary['description'])} {outcome}", tables + _coupling_table(summary["couplings"])
    estimates = estimates_grid(summary.get("estimates", ()))
    tables += number_table(estimates.header, estimates.rows, labels=len(estimates.header))
    content = page_bytes(summary["scenario"], heading, tables, summary["notes"], figures)
    replace_file(result.folder / "report.html", content)
