"""Running a scenario with sets of modes. The runs take turns on this machine, since they are timed."""

import math
import tempfile
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fmu_components.core.errors import JounceError
from orchestrator.results.metrics import Series
from orchestrator.results.result import Result
from orchestrator.results.selection import matching
from orchestrator.runner import execute
from orchestrator.scenario.flexible import FlexiblePart, flexible_parts
from orchestrator.scenario.loading import load_scenario
from orchestrator.scenario.schema import VehicleScenario
from orchestrator.studies.assignments import assignment, set_by
from orchestrator.studies.progress import announce
from orchestrator.studies.schema import ModeSetSpec, ModesSpec, StudySpec


class RawMode(NamedTuple):
    part: int
    name: str
    """On both sides of a vehicle it is one mode, with the larger of the two peaks."""
    peak: float
    participation: float


@dataclass
class Trial:
    label: str
    assignments: tuple[str, ...]
    modes: int = 0
    """Of the whole model."""
    seconds: list[float] = field(default_factory=list)
    simulated: float = 0.0
    signals: dict[str, Series] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    failure: str = ""

    @property
    def rti(self) -> float:
        return math.inf if self.failure else min(self.seconds) / self.simulated

    @property
    def error(self) -> float:
        return math.inf if self.failure else max(self.errors.values())


def mean_error(ours: Series, reference: Series) -> float:
    """The mean absolute difference over the reference's peak, for as long as both runs lasted."""
    shared = min(len(ours), len(reference))
    difference, peak = float(np.abs(ours[:shared] - reference[:shared]).mean()), float(np.abs(reference).max())
    return difference / peak if peak else math.inf if difference else 0.0


class Selector:
    """Makes the reference run, which has all modes and records them."""

    def __init__(self, study: StudySpec, spec: ModesSpec, assignments: Sequence[str]) -> None:
        self.scenario, self.spec, self.fixed = study.scenario, spec, (*set_by(study), *assignments)
        run = load_scenario(self.scenario, self.fixed).spec
        is_outside = isinstance(run, VehicleScenario) and getattr(run.components.body, "model", "") != "in_chassis"
        self.parts = [
            part
            for part in flexible_parts(run)
            if part.spec.segments == 1 and not (is_outside and part.names == ["body"])
        ]
        announce("Running with all modes, to find their participation.")
        with tempfile.TemporaryDirectory(prefix="jounce-modes-") as scratch:
            result = self._execute((*self._set("modes", "all"), *self._set("record_modes", "true")), scratch)
            if result.status != "completed":
                raise JounceError(f"the run with all modes failed: {result.summary['message']}")
            patterns = [(pattern, spec.where("signals", index)) for index, pattern in enumerate(spec.signals)]
            self.reference = {name: result[name] for name in matching(patterns, result.signals)}
            self.units, self.time, self.notes = result.units, result["time"], result.summary["notes"]
            peaks = [self._peaks(part, result) for part in self.parts]
        if not (largest := max((peak for each in peaks for peak in each.values()), default=0.0)):
            raise spec.error(
                "the scenario has no modes that move. Those of `flexible` parts in one piece count, and of the car "
                "body if components.body.model is in_chassis"
            )
        modes = [RawMode(i, name, peak, peak / largest) for i, each in enumerate(peaks) for name, peak in each.items()]
        self.ranked = sorted(modes, key=lambda mode: -mode.peak)

    @staticmethod
    def _peaks(part: FlexiblePart, result: Result) -> dict[str, float]:
        peaks: dict[str, float] = {}
        for prefix in (f"{owner}.mode.{name}." for owner in ("chassis", "mechanism") for name in part.names):
            for signal in (each for each in result.signals if each.startswith(prefix)):
                name = signal.removeprefix(prefix).removesuffix(".amplitude")
                peaks[name] = max(peaks.get(name, 0.0), float(np.abs(result[signal]).max()))
        return peaks

    def _set(self, key: str, value: Any) -> tuple[str, ...]:
        return tuple(assignment(".".join((*part.keys, key)), value, None) for part in self.parts)

    def _execute(self, assignments: Sequence[str], scratch: str) -> Result:
        assignments = [*self.fixed, *assignments, "record={signals: '*', rate: none, interval: none}"]
        result = execute(self.scenario, assignments, Path(scratch), realtime=False, report=False, announce=announce)
        if result.status == "interrupted":
            raise KeyboardInterrupt
        return result

    def _keeping(self, modes: list[RawMode]) -> tuple[str, ...]:
        return tuple(
            assignment(".".join((*part.keys, "modes")), [mode.name for mode in modes if mode.part == index], None)
            for index, part in enumerate(self.parts)
        )

    def _described(self, label: str, spec: ModeSetSpec) -> Trial:
        if spec.count is not None:
            return Trial(label, self._set("modes", str(spec.count)))
        if spec.max_frequency:
            return Trial(label, (*self._set("modes", "all"), *self._set("max_frequency", str(spec.max_frequency))))
        if spec.only:
            kept = [mode for mode in self.ranked if mode.name.startswith("dynamic.") == (spec.only == "dynamic")]
            return Trial(label, self._keeping(kept))
        return Trial(label, self._keeping([m for m in self.ranked if m.participation > (spec.participation or 0.0)]))

    def run(self, trial: Trial) -> Trial:
        with tempfile.TemporaryDirectory(prefix="jounce-modes-") as scratch:
            result = self._execute(trial.assignments, scratch)
            trial.modes = result.summary["model"]["modes"]
            if result.status != "completed":
                trial.failure = result.summary["message"]
                return trial
            trial.seconds.append(float(result.step_times["step"].sum()))
            trial.simulated, trial.signals = result.summary["simulated_time"], {n: result[n] for n in self.reference}
        trial.errors = {name: mean_error(trial.signals[name], values) for name, values in self.reference.items()}
        return trial

    def _first(self, holds: Callable[[Trial], bool], tries: int) -> int:
        """By bisection, the least count of the leading modes for which something holds. One too many if for none."""

        def holds_for(count: int) -> bool:
            trial = Trial("", self._keeping(self.ranked[:count]))
            found = all(holds(self.run(trial)) for _ in range(tries))
            announce(
                f"Tried {trial.modes} modes: " + (trial.failure or f"error {trial.error:.2%}, RTI {trial.rti:.3f}")
            )
            return found

        return bisect_left(range(len(self.ranked) + 1), True, key=holds_for)

    def _selected(self) -> Iterator[Trial]:
        """With a budget the search leaves a tenth of it to spare, since timings scatter."""
        if tolerance := self.spec.tolerance:
            count = self._first(lambda trial: trial.error <= tolerance, 1)
        elif budget := self.spec.rti:
            count = max(self._first(lambda trial: trial.rti > 0.9 * budget, self.spec.repeats) - 1, 0)
        else:
            return
        yield Trial("selected", self._keeping(self.ranked[:count]))

    def trials(self) -> list[Trial]:
        """All modes first, then the study's sets, then the selected one if there is a tolerance or a budget."""
        described = [self._described(*each) for each in self.spec.sets.items()]
        trials = [Trial("all", self._set("modes", "all")), *described, *self._selected()]
        for number in range(self.spec.repeats):
            announce(f"Timing {len(trials)} sets, round {number + 1} of {self.spec.repeats}.")
            for trial in trials:
                self.run(trial)
        return trials

    def meets_its_aim(self, trials: list[Trial]) -> bool:
        last, spec = trials[-1], self.spec
        is_within = last.error <= (spec.tolerance or math.inf) and last.rti <= (spec.rti or math.inf)
        return is_within and not any(trial.failure for trial in trials)
