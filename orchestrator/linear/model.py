"""A, B, C and D of the FMUs that give directional derivatives, joined by their wiring."""

import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from fmu_components.core.errors import InputError, JounceError
from orchestrator.master.ensemble import Ensemble, FmuError
from orchestrator.master.plan import Signal
from orchestrator.scenario.loading import load_scenario
from orchestrator.scenario.schema import MechanismScenario
from orchestrator.scenario.system import System, build_system

Matrix = NDArray[np.float64]
MAX_STATES = 4000

_AT_REST = ("mechanism.start.equilibrium=true",)
_STRAIGHT_RUNNING = ("road.roughness=none", "driver.pedal=0", "driver.steering=0")


@dataclass(frozen=True)
class LinearModel:
    """ẋ = A x + B u and y = C x + D u, for small deviations from the operating point."""

    A: Matrix
    B: Matrix
    C: Matrix
    D: Matrix
    states: list[Signal]
    inputs: list[Signal]
    outputs: list[Signal]


def _jacobian(fmu: Any, unknowns: list[int], knowns: list[int]) -> Matrix:
    columns = [fmu.getDirectionalDerivative(unknowns, [known], [1.0]) for known in knowns]
    return np.array(columns).reshape(len(knowns), len(unknowns)).T


def _join(system: System, ensemble: Ensemble) -> LinearModel:
    """An input is internal if a linearized FMU drives it. The others become the model's, under their source's name."""
    bus, blocks = system.plan.schedule.bus, []
    states: list[Signal] = []
    feeds: list[int | Signal] = []
    rows: list[int] = []
    for instance, slave in zip(system.instances, ensemble.slaves):
        description, member = instance.fmu.description, slave.member
        if not description.coSimulation.providesDirectionalDerivative:
            continue

        def signal(variable: Any, prefix: str = instance.name) -> Signal:
            return Signal(f"{prefix}.{variable.name}", variable.unit, variable.description)

        rates, inputs = (
            [unknown.variable for unknown in description.derivatives],
            instance.fmu.variables("input").values(),
        )
        states += [signal(rate.derivative) for rate in rates]
        if len(states) > MAX_STATES:
            raise InputError(f"the model has more than the limit of {MAX_STATES} states for linearizing")
        feeds += [member.sources.get(variable.valueReference, signal(variable)) for variable in inputs]
        rows += range(member.first_output, member.first_output + len(member.outputs))
        knowns = [variable.valueReference for variable in (*(rate.derivative for rate in rates), *inputs)]
        whole, n = _jacobian(slave.fmu, [rate.valueReference for rate in rates] + member.outputs, knowns), len(rates)
        blocks.append((whole[:n, :n], whole[:n, n:], whole[n:, :n], whole[n:, n:]))
    A, B, C, D = (scipy.linalg.block_diag(*parts) for parts in zip(*blocks))

    row_of = {place: row for row, place in enumerate(rows)}
    outside = list(dict.fromkeys(feed for feed in feeds if feed not in row_of))
    from_outputs, from_outside = np.zeros((len(feeds), len(rows))), np.zeros((len(feeds), len(outside)))
    for index, feed in enumerate(feeds):
        if isinstance(feed, int) and feed in row_of:
            from_outputs[index, row_of[feed]] = 1.0
        else:
            from_outside[index, outside.index(feed)] = 1.0
    closed = np.linalg.solve(np.eye(len(rows)) - D @ from_outputs, np.hstack([C, D @ from_outside]))
    C, D = closed[:, : len(states)], closed[:, len(states) :]
    A, B = A + B @ from_outputs @ C, B @ (from_outside + from_outputs @ D)
    shown = [row_of[place] for place in system.plan.schedule.recorded if place in row_of]
    given = [bus[feed] if isinstance(feed, int) else feed for feed in outside]
    return LinearModel(A, B, C[shown], D[shown], states, given, [bus[rows[row]] for row in shown])


def linearize(
    reference: str | Path, assignments: Iterable[str], announce: Callable[[str], None]
) -> tuple[LinearModel, bool]:
    """A mechanism at rest in equilibrium, or a vehicle running straight on a smooth road. Also says which it was."""
    is_mechanism = isinstance(load_scenario(reference, assignments).spec, MechanismScenario)
    scenario = load_scenario(reference, [*assignments, *(_AT_REST if is_mechanism else _STRAIGHT_RUNNING)])
    with tempfile.TemporaryDirectory(prefix="jounce-", ignore_cleanup_errors=True) as scratch:
        system, called = build_system(scenario, Path(scratch), announce), list[int]()
        ensemble = Ensemble(system.plan.schedule, called.append)
        try:
            ensemble.initialize()
        except FmuError as error:
            raise JounceError(f"{system.instances[called[-1]].name} failed during initialization: {error}") from error
        for note in (*system.notes, *ensemble.notes):
            announce(f"note: {note}")
        model = _join(system, ensemble)
        ensemble.terminate()
    return model, is_mechanism
