"""A scenario, stepped in the caller's process."""

import contextlib
import math
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fmu_components.core.errors import InputError, JounceError
from fmu_components.reading.document import Reference
from orchestrator.arguments import FileName, Names, listed, text_of, whole_number
from orchestrator.master.algorithm import FmuError
from orchestrator.master.in_process import STATUS, STEPS_TO_PAUSE, TICK, InProcessMaster, MasterState
from orchestrator.master.library import MASTER
from orchestrator.master.loaded import Values
from orchestrator.master.shared import PAUSED
from orchestrator.results.folder import claim, output_folder
from orchestrator.results.result import Result
from orchestrator.results.writer import RunWriter
from orchestrator.runner import SimulationError, complete
from orchestrator.scenario.loading import Overrides, as_assignments
from orchestrator.stepping.history import History
from orchestrator.stepping.opening import OpenSystem, open_system
from orchestrator.stepping.variables import Target
from orchestrator.wiring.connections import first_few
from orchestrator.wiring.instance import look_up

Key = str | tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class SavedState:
    """What `Simulation.save` returns."""

    owner: object
    master: MasterState
    history: History
    failure: str
    changed: frozenset[str]


class _Reading(NamedTuple):
    names: list[str]
    on_bus: tuple[NDArray[np.intp], NDArray[np.float64], NDArray[np.float64]] | None
    """The bus indices, factors and offsets, if all are on the bus."""


def key_of(names: Names) -> Key:
    return names if isinstance(names, str) else tuple(listed(names, "names"))


def is_one_name(key: Key) -> bool:
    return isinstance(key, str) and "*" not in key


class Simulation:
    """A scenario that your program steps, in its own process. It gives the same bits as `run`.

    `overrides` maps dotted keys to values, as in `run`. You give the outputs of the components in `without`, and the
    inputs in `expose`. `simulation[name]` reads or sets one value in SI, and a list of names or a pattern with a `*`
    an array. A wrong name, value or order of calls raises InputError and changes nothing.
    """

    def __init__(
        self,
        scenario: Reference,
        overrides: Overrides = None,
        *,
        without: Names = (),
        expose: Names = (),
    ) -> None:
        without, expose = listed(without, "without"), listed(expose, "expose")
        with contextlib.ExitStack() as stack:
            opened = stack.enter_context(open_system(scenario, as_assignments(overrides), without, expose))
            self._load(opened, InProcessMaster(opened.system.plan, MASTER.path()), stack)

    def _load(self, opened: OpenSystem, master: InProcessMaster, stack: contextlib.ExitStack) -> None:
        """Once it has started, what is on the stack lasts until the simulation is closed."""
        self._system, self._inputs, self._variables, self._selection = opened
        self._master = master
        stack.callback(master.free)
        with self._naming_failures():
            master.initialize()
        self._closer = weakref.finalize(self, stack.pop_all().close)
        self._bus, self._slots, self._resume = self._master.bus.data, self._master.slots, self._master.resume
        self._on_bus = {
            name: (each.bus_index, each.factor, each.offset)
            for name, each in self._variables.sources.items()
            if each.bus_index >= 0
        }
        self._readings: dict[Key, _Reading] = {}
        self._targets: dict[Key, list[Target]] = {}
        spec = self._system.scenario.spec
        kept = spec.record.kept(spec.duration)
        self._kept_rows = round(kept / self.step_size) + 1 if kept else math.inf
        self._identity, self._room = object(), 0
        self._history, self._failure, self._changed = History(), "", set[str]()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Simulation of {self._system.scenario.name} at t = {self.time:g} s>"

    def close(self) -> None:
        """Free the FMUs. Results stay valid."""
        self._room, self._on_bus = 0, {}
        self._readings, self._targets = {}, {}
        self._closer()

    def _refuse_closed(self) -> None:
        if not self._closer.alive:
            raise InputError("the simulation is closed")

    @contextlib.contextmanager
    def _naming_failures(self, kind: type[JounceError] = JounceError) -> Iterator[None]:
        try:
            yield
        except FmuError as failure:
            raise kind(self._master.in_words(failure)) from None

    @property
    def time(self) -> float:
        """In s."""
        return self._time_at(self._slots[TICK])

    @property
    def end_time(self) -> float:
        """At which the scenario's `duration` runs out, in s."""
        return math.inf if self._system.plan.is_endless else self._time_at(self._system.plan.ticks)

    def _time_at(self, tick: int) -> float:
        """Rounded as in a result."""
        return round((self._system.plan.start_time + tick * self.step_size) * 1e12) / 1e12

    @property
    def step_size(self) -> float:
        """Of a macro step, in s."""
        return self._system.plan.step

    @property
    def finished(self) -> bool:
        """Whether the run is over: by its duration, standstill, an event, a rollover or a failure."""
        return self._slots[STATUS] != PAUSED or bool(self._failure)

    @property
    def inputs(self) -> list[str]:
        """The names that `without` and `expose` leave to you."""
        return list(self._inputs)

    @property
    def outputs(self) -> list[str]:
        """The names of the other recorded signals."""
        names = (each.signal.name for each in self._system.plan.schedule.recorded)
        return [name for name in names if name not in self._inputs]

    @property
    def parameters(self) -> list[str]:
        """The names of the parameters that `reset` takes."""
        return [name for name, each in self._variables.targets.items() if each.variable.causality == "parameter"]

    @property
    def units(self) -> dict[str, str]:
        """For every name that can be read."""
        return {"time": "s"} | {name: each.unit for name, each in self._variables.sources.items()}

    def limits(self, pattern: str) -> dict[str, tuple[float, float]]:
        """The least and the most that can be set, for each name that fits."""
        return {
            each.variable.name: each.allowed[:2]
            for each in self._variables.settable(text_of(pattern, "pattern"), at_start=True)
        }

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and (name == "time" or look_up(name, self._variables.sources) is not None)

    @overload
    def __getitem__(self, names: str) -> Any: ...
    @overload
    def __getitem__(self, names: Sequence[str]) -> NDArray[np.float64]: ...
    def __getitem__(self, names: str | Sequence[str]) -> Any:
        if type(names) is str and names in self._on_bus:
            bus_index, factor, offset = self._on_bus[names]
            return self._bus[bus_index] * factor + offset
        key = key_of(names)
        reading = self._readings.get(key) or self._plan_reading(key)
        if is_one_name(key) and key in self:
            return self._read(reading.names[0])
        if reading.on_bus:
            indices, factors, offsets = reading.on_bus
            return self._master.bus[indices] * factors + offsets
        return np.array([self._read(name) for name in reading.names])

    def _plan_reading(self, key: Key) -> _Reading:
        self._refuse_closed()
        names = [name for pattern in listed(key, "names") for name in self._variables.readable(pattern)]
        on_bus = None
        if names and all(name in self._on_bus for name in names):
            indices, factors, offsets = map(np.array, zip(*(self._on_bus[name] for name in names)))
            on_bus = indices, factors, offsets
        return self._readings.setdefault(key, _Reading(names, on_bus))

    def _read(self, name: str) -> float:
        if name == "time":
            return self.time
        source = self._variables.sources[name]
        if source.variable and source.bus_index < 0:
            with self._naming_failures():
                return self._master.get(source.fmu_index, source.variable.reference) * source.factor + source.offset
        return float(self._bus[source.bus_index] * source.factor + source.offset)

    def __setitem__(self, names: str | Sequence[str], values: ArrayLike) -> None:
        """They hold until they are set again. One value serves for all the names."""
        key = key_of(names)
        self._set(checked(self._targets.get(key) or self._plan_setting(key), values))

    def _plan_setting(self, key: Key) -> list[Target]:
        self._refuse_closed()
        targets = [each for pattern in listed(key, "names") for each in self._variables.settable(pattern)]
        return self._targets.setdefault(key, targets)

    def _set(self, settings: list[tuple[Target, float]]) -> None:
        for target, value in settings:
            if target.bus_index >= 0:
                self._master.bus[target.bus_index] = value
            else:
                self._refuse_finished()
                with self._naming_failures(InputError):
                    self._master.set(target.fmu_index, target.variable.reference, value)
                self._changed.add(target.variable.name)

    def _refuse_finished(self) -> None:
        self._refuse_closed()
        if self.finished:
            how = f"has failed ({self._failure})" if self._failure else f"has ended at t = {self.time:g} s"
            raise InputError(f"the run {how}; `reset` or `restore` lets it go on")

    def step(self, count: int = 1) -> None:
        """Take so many macro steps, or fewer if the run ends before. Raises SimulationError if it fails."""
        if type(count) is int and 0 < count <= self._room:
            self._room -= count
            self._slots[STEPS_TO_PAUSE] = count
            if (status := self._resume()) != PAUSED:
                self._meet_end(status)
        else:
            self._step_in_batches(count)

    def _step_in_batches(self, count: object) -> None:
        """The ring is emptied before each, and Ctrl-C gets through."""
        left = whole_number(count, "count", 1)
        self._refuse_finished()
        while left and not self.finished:
            self._take_rows()
            self._room = len(self._master.ring.rows)
            batch = min(left, self._room)
            self.step(batch)
            left -= batch

    def _take_rows(self) -> None:
        self._history = self._history.extended(self._master.ring.take()).trimmed(self._kept_rows)

    def _meet_end(self, status: int) -> None:
        self._room, self._failure = 0, self._master.failure_at_end(status)
        if self._failure:
            raise SimulationError(self.result())

    def _unable_to_save(self) -> list[str]:
        def can_save(interface: Any) -> bool:
            return bool(interface.canGetAndSetFMUstate and interface.canSerializeFMUstate)

        return [each.name for each in self._system.instances if not can_save(each.interface)]

    def save(self) -> SavedState:
        """The whole state, with the inputs, the parameters and what has been recorded."""
        self._refuse_closed()
        if unable := self._unable_to_save():
            raise InputError(
                f"the state cannot be saved, since the FMU of {', '.join(unable)} cannot serialize its own"
            )
        self._take_rows()
        with self._naming_failures():
            state = self._master.save()
        return SavedState(self._identity, state, self._history, self._failure, frozenset(self._changed))

    def restore(self, state: SavedState) -> None:
        """Go to a state that this simulation has saved, any number of times and in any order."""
        self._refuse_closed()
        if not isinstance(state, SavedState) or state.owner is not self._identity:
            raise InputError("`restore` takes what `save` of the same simulation has returned")
        self._room, self._failure = 0, "a restore did not finish"
        with self._naming_failures():
            self._master.restore(state.master)
        self._history, self._failure, self._changed = state.history, state.failure, set(state.changed)

    def reset(self, parameters: Mapping[str, ArrayLike] | None = None) -> None:
        """Start again, in the equilibrium for these parameters and inputs. All others are as the scenario has them."""
        self._refuse_closed()
        if not isinstance(parameters, Mapping | None):
            raise InputError("`reset` takes a dictionary, such as {'chassis.initial_speed': 20.0}")
        settings = [
            setting
            for pattern, given in (parameters or {}).items()
            for setting in checked(self._variables.settable(text_of(pattern, "parameters"), at_start=True), given)
        ]
        before = self.save() if settings and not self._unable_to_save() else None
        try:
            with self._naming_failures(InputError if settings else JounceError):
                self._restart(settings)
        except InputError:
            self._restart([])
            if before:
                self.restore(before)
            raise

    def _restart(self, settings: list[tuple[Target, float]]) -> None:
        values, inputs = defaultdict[int, Values](dict), defaultdict[int, Values](dict)
        for target, value in settings:
            if target.bus_index < 0:
                chosen = inputs if target.variable.causality == "input" else values
                chosen[target.fmu_index][target.variable.reference] = value
        on_bus = {target.bus_index: value for target, value in settings if target.bus_index >= 0}
        self._room, self._history, self._failure = 0, History(), "a reset did not finish"
        self._master.restart(values, inputs, on_bus)
        self._failure, self._changed = "", {target.variable.name for target, _ in settings}

    def result(self, out: FileName | None = None) -> Result:
        """The run so far, which may go on afterwards. With `out` its folder is kept there, report included."""
        self._refuse_closed()
        self._take_rows()
        with output_folder(out) as (folder, keep_for):
            try:
                result = self._write(claim(folder, numbered=False), report=bool(out))
            except OSError as error:
                raise JounceError(f"cannot write the run in {folder}: {error.strerror or error}") from error
            keep_for(result.signals)
        return result

    def _write(self, folder: Path, *, report: bool) -> Result:
        writer, outcome = RunWriter(folder, self._system), self._master.outcome(self._failure)
        before, batches = self._history.last(self._kept_rows)
        writer.skip(before.rows, before.frames)
        for batch in batches:
            writer.append(batch)
        if names := list(dict.fromkeys([*self._inputs, *sorted(self._changed)])):
            given = first_few(names)
            outcome.notes.append(f"a Python program gave {given}, so scenario.yaml alone does not repeat this run")
        return complete(writer, outcome, self._system, self._selection, report=report)


def checked(targets: list[Target], given: object) -> list[tuple[Target, float]]:
    """Each target with its value in its own unit, so that nothing is set unless all are right."""
    if isinstance(given, np.ndarray):
        given = given.tolist()
    if type(given) is float or isinstance(given, str | bytes | Mapping | set) or not isinstance(given, Iterable):
        return [(target, target.in_own_unit(given)) for target in targets]
    values = list(given)
    while values and all(isinstance(each, list | tuple) for each in values) and targets[0].variable.array:
        values = [value for row in values for value in row]
    if len(values) != len(targets):
        names = ", ".join(target.variable.name for target in targets[:4]) + (", ..." if len(targets) > 4 else "")
        raise InputError(f"{len(values)} values do not fit the {len(targets)} of {names}")
    return [(target, target.in_own_unit(value)) for target, value in zip(targets, values)]
