"""The energy error of each force coupling: what the exchange of held values made up, where it should only pass on.

The chassis meters its own ports. Between other components a coupling is one force or torque that goes one way, with the
position or velocity that comes back, and its error is the difference between the work that each side has booked.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from orchestrator.composition.system import System
from orchestrator.evaluation.signals import Series, Signals
from orchestrator.evaluation.stretches import between, step_of, stretches
from orchestrator.wiring.expressions import linear_form, signals_in
from orchestrator.wiring.instance import Instance

LARGEST_SHARE = 0.05
"""Of the exchanged energy. In an oscillation a share s is a negative damping ratio of s / π."""
_WINDOW, _FEWEST_STEPS = 0.5, 200
"""The error is summed over this time in s, so that the share falls with the step; but over no fewer steps."""
_SHIFTS = 20
"""The number of windows that begin within one."""
_NEGLIGIBLE = 0.02
"""A window counts as exchanging at least this share of the busiest."""
_LEAST_ON_VEHICLE = 1.0
"""In J. And at least this on a chassis, where less moves nothing that anyone reads."""
_FORCE, _TORQUE = {"kg": 1, "m": 1, "s": -2}, {"kg": 1, "m": 2, "s": -2}


@dataclass(frozen=True)
class Coupling:
    name: str
    energy: Callable[[Signals], tuple[Series, Series]]
    """The error and the exchanged energy, each summed from the start."""
    period: int = 1
    """The steps after which both sides begin a step together."""
    is_signed: bool = True
    """False if nothing says which way the force acts. The error is then shown as positive at the end."""
    least_exchange: float = 1e-9
    """In J, within a window."""
    judges_losses: bool = True
    """False for a tire. It rightly gives its load for the road one step on, which the meter books as a loss."""

    def in_stretches(self, signals: Signals) -> Iterator[tuple[Signals, Series, Series]]:
        """Each stretch of the run with its `energy`, which goes on from where the previous ended."""
        ends: list[float] = []
        for part in stretches(signals, overlap=(lead := self.period), period=self.period):
            error, exchanged = sums = self.energy(part)
            if ends:  # the lead is there because a step's travel is counted from the step before
                error, exchanged = (each[lead:] - each[lead] + end for each, end in zip(sums, ends))
                part = between(part, lead, len(sums[0]))
            ends = [error[-1], exchanged[-1]]
            yield part, error, exchanged

    def sign(self, last_error: float) -> float:
        return 1.0 if self.is_signed or last_error >= 0.0 else -1.0


class _Reading(NamedTuple):
    """A recorded signal, as it arrives at an input in SI."""

    name: str
    factor: float
    offset: float
    exponents: dict[str, int]


def _reported_error(name: str, reporter: str, supplier: Instance) -> Coupling:
    """The meter counts a lag of one step. A slower supplier's force is on average older."""
    lag = 0.5 * (supplier.every + 1) + supplier.delay

    def energy(signals: Signals) -> tuple[Series, Series]:
        return lag * signals[f"{reporter}.energy.error"], signals[f"{reporter}.energy.exchanged"]

    return Coupling(name, energy, least_exchange=_LEAST_ON_VEHICLE, judges_losses=".wheel." not in reporter)


def _chassis_couplings(system: System, prefix: str) -> Iterator[Coupling]:
    instances = {instance.name: instance for instance in system.instances}
    if not (chassis := instances.get(f"{prefix}chassis")):
        return
    reporters = [name.removesuffix(".energy.error") for name in chassis.variables if name.endswith(".energy.error")]
    own_feeds = {each.local_name: tree for each, tree in system.wiring.feeds.items() if each.instance == chassis.name}
    for reporter in reporters:
        inputs = "attachment." if reporter == "flexing" else f"{reporter}.load."
        feeds = (tree for name, tree in own_feeds.items() if name.startswith(inputs))
        suppliers = (signal.instance for tree in feeds for signal in signals_in(tree))
        if supplier := next((name for name in suppliers if name in instances), None):
            is_distinct = reporter == "flexing" or "." in supplier.removeprefix(prefix)
            name = supplier if is_distinct else f"{supplier} at {reporter}"
            yield _reported_error(name, f"{chassis.name}.{reporter}", instances[supplier])


def _readings(system: System, source: Instance, receiver: Instance) -> Iterator[_Reading]:
    for target in receiver.signals("input"):
        form = linear_form(system.wiring.feeds.get(target, 0.0))
        reports_error = receiver.name == f"{receiver.prefix}chassis" and ".load." in target.local_name
        if form and form[0].instance == source.name and form[0].mark != "Unrecorded" and not reports_error:
            output, factor, offset = form
            if unit := target.unit or output.unit:
                recorded = output.unit.factor if output.unit else 1.0
                yield _Reading(output.name, unit.factor * factor / recorded, unit.factor * offset, unit.exponents)


def _work(force: Series, travel: Series, rows: Any, count: int) -> tuple[Series, Series]:
    """Its sum and the sum of its size at each of `count` rows, from one side's steps, which end at `rows`."""
    work = np.zeros(count)
    work[rows] = force * travel
    return work.cumsum(), np.abs(work).cumsum()


def _paired(system: System, supplier: Instance, mover: Instance, force: _Reading, motion: _Reading) -> Coupling:
    is_first, is_velocity = system.instances.index(supplier) < system.instances.index(mover), "s" in motion.exponents

    def energy(signals: Signals) -> tuple[Series, Series]:
        F, x = (each.factor * signals[each.name] + each.offset for each in (force, motion))
        rows, h = np.arange(1 + supplier.delay, len(F), supplier.every), supplier.every * system.plan.step
        seen = x[rows - supplier.delay - is_first]
        travel = h * seen if is_velocity else np.diff(seen, prepend=x[0])
        given, _ = _work(0.5 * (F[rows] + F[rows - 1]), travel, rows, len(F))
        rows, h = np.arange(1 + mover.delay, len(F), mover.every), mover.every * system.plan.step
        travel = 0.5 * h * (x[rows] + x[rows - 1]) if is_velocity else x[rows] - x[rows - 1]
        received, exchanged = _work(F[rows - mover.delay - (not is_first)], travel, rows, len(F))
        return received - given, exchanged

    return Coupling(f"{supplier.name} on {mover.name}", energy, math.lcm(supplier.every, mover.every), is_signed=False)


def find_couplings(system: System) -> list[Coupling]:
    found = [each for vehicle in system.scenario.vehicles() for each in _chassis_couplings(system, vehicle.prefix)]
    for supplier, mover in permutations(system.instances, 2):
        if not (supplier.where or mover.where):
            continue
        for kind, base in (_FORCE, "m"), (_TORQUE, "rad"):
            if len(forces := [each for each in _readings(system, supplier, mover) if each.exponents == kind]) == 1:
                back = list(_readings(system, mover, supplier))
                motions = ([each for each in back if each.exponents == u] for u in ({base: 1}, {base: 1, "s": -1}))
                if motion := next((each[0] for each in motions if len(each) == 1), None):
                    found.append(_paired(system, supplier, mover, forces[0], motion))
    return found


def coupling_summary(coupling: Coupling, signals: Signals) -> dict[str, float]:
    """`worst_share` is the largest error in a window, over the most that a window which overlaps it exchanges.

    A window alone may end in the first steps of an impact, whose error is known before its energy has passed.
    """
    steps = max(round(_WINDOW / (step_of(signals) or math.inf)), _FEWEST_STEPS)

    def windowed(sums: Series) -> Series:
        width = min(steps, len(sums) - 1)
        return (sums[width:] - sums[:-width])[:: -(steps // _SHIFTS)]

    busiest, worst = max(windowed(exchanged).max() for *_, exchanged in coupling.in_stretches(signals)), 0.0
    least = max(_NEGLIGIBLE * busiest, coupling.least_exchange)
    for _, error, exchanged in coupling.in_stretches(signals):
        nearby = sliding_window_view(np.pad(windowed(exchanged), _SHIFTS), 2 * _SHIFTS + 1).max(axis=1)
        made = np.abs(windowed(error)) if coupling.judges_losses else windowed(error)
        worst = float((made / np.maximum(nearby, least)).max(initial=worst))
    return {
        "error": float(coupling.sign(error[-1]) * error[-1]),
        "exchanged": float(exchanged[-1]),
        "worst_share": worst,
    }
