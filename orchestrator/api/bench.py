"""Measuring Jounce's speed and memory."""

from collections.abc import Callable, Iterable

from fmu_components.core.errors import unknown_name
from orchestrator.api.table import Verdict
from orchestrator.arguments import Names, announce, listed
from orchestrator.benchmarks import (
    arithmetic,
    c_sources,
    comparison,
    many_cars,
    master,
    model_exchange,
    ratios,
    realtime,
    reduce,
    scaling,
    simulation,
    starting,
    sweep,
    vehicles,
)
from orchestrator.benchmarks.measurement import Measurement
from orchestrator.results.display import Grid

BENCHES: dict[str, Callable[[], Iterable[Measurement]]] = {
    each.__name__: each
    for each in (
        ratios.ratios,
        vehicles.abs_braking,
        vehicles.abs_braking_full,
        vehicles.abs_braking_flexible,
        vehicles.two_track,
        vehicles.truck,
        vehicles.components,
        vehicles.brake_system,
        comparison.bushing_rig,
        comparison.double_four_bar,
        comparison.chrono_vehicle,
        scaling.scaling,
        arithmetic.arithmetic,
        master.master,
        model_exchange.model_exchange,
        c_sources.c_sources,
        starting.starting,
        simulation.simulation,
        realtime.realtime,
        sweep.sweep,
        many_cars.study_case,
        many_cars.many_cars,
        scaling.long_run,
        reduce.reduce,
        starting.first_build,
    )
}
GROUPS = {"peers": ["ratios", "bushing_rig", "double_four_bar", "chrono_vehicle"]}


def _row(name: str, m: Measurement) -> tuple[str, ...]:
    return (
        name,
        m.quantity,
        "" if m.value is None else f"{m.value:.3g} {m.unit}",
        f"{min(m.samples):.3g} to {max(m.samples):.3g}" if len(m.samples) > 1 else "",
        "" if m.target is None else f"{'>=' if m.at_least else '<='} {m.target:g} {'met' if m.met else 'MISSED'}",
    )


def bench(names: Names = ()) -> Verdict:
    """Measure speed, start-up and memory against their targets: those named, or else all. A row for each figure."""
    names = listed(names, "names")
    for name in names:
        if name not in BENCHES | GROUPS:
            raise unknown_name(f"there is no benchmark '{name}'", name, BENCHES | GROUPS)
    results = []
    for name in dict.fromkeys(each for given in names or BENCHES for each in GROUPS.get(given, [given])):
        announce(f"Measuring {name} ...")
        results += [(name, measurement) for measurement in BENCHES[name]()]
    return Verdict(
        columns=["bench", *Measurement._fields, "value", "met"],
        rows=[[name, *m, m.value, None if m.target is None else m.met] for name, m in results],
        _display=[Grid([_row(*each) for each in results], ("Bench", "Quantity", "Median", "Range", "Target"))],
        passed=all(measurement.met for _, measurement in results),
    )
