"""Many cars of one scenario, stepped together on all cores."""

import contextlib
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fmu_components.core.errors import InputError
from fmu_components.reading.document import Reference
from orchestrator.arguments import FileName, Names, core_count, listed, text_of, whole_number
from orchestrator.evaluation.signals import Flags, Series
from orchestrator.master.library import MASTER
from orchestrator.master.many_loops import Integers, ManyLoops, address_of
from orchestrator.master.shared import PAUSED
from orchestrator.results.result import Result
from orchestrator.scenario.loading import Overrides, as_assignments
from orchestrator.stepping.car import Car, Record
from orchestrator.stepping.opening import OpenSystem, open_system
from orchestrator.stepping.simulation import Key, SavedState, checked, is_one_name, key_of
from orchestrator.stepping.variables import Target

MAX_CARS = 100_000
_STEPS_A_THREAD, _LEAST_BATCH = 20_000, 100
"""Ctrl-C gets through after about so many steps of each thread, but each car takes at least the second number."""


@dataclass(frozen=True, eq=False, repr=False)
class SavedStates:
    """What `VectorSimulation.save` returns."""

    owner: object
    states: list[SavedState]


class _OnBus(NamedTuple):
    """A row for each car, and a column for each name. The value at an address, times factor plus offset, is in SI."""

    addresses: Integers
    factors: Series
    offsets: Series


class _Reading(NamedTuple):
    is_one: bool
    on_bus: _OnBus | None


class _Setting(NamedTuple):
    targets: list[list[Target]]
    """For each car."""
    on_bus: _OnBus | None
    """If all are real numbers there."""
    least: Series
    most: Series


def _on_bus(cars: list[Car], places: list[list[tuple[int, float, float]]]) -> _OnBus:
    """From the bus index, the factor and the offset of each name of each car."""
    table = np.array(places, np.float64).reshape(len(cars), -1, 3)
    buses = np.array([[address_of(car._master.bus, 0)] for car in cars], np.int64)
    return _OnBus(buses + 8 * table[..., 0].astype(np.int64), table[..., 1].copy(), table[..., 2].copy())


def _place(target: Target) -> tuple[int, float, float]:
    unit = target.variable.unit
    return (target.bus_index, unit.factor, unit.offset) if unit else (target.bus_index, 1.0, 0.0)


def _own_assignments(cars: object) -> list[tuple[str, ...]]:
    if not isinstance(cars, list | tuple):
        return [()] * whole_number(cars, "cars", 1, MAX_CARS)
    whole_number(len(cars), "cars", 1, MAX_CARS)
    return [tuple(as_assignments(each, "cars")) for each in cars]


def _refuse_unlike(key: Key, names: list[list[str]]) -> None:
    for index, own in enumerate(names):
        if own != names[0]:
            raise InputError(f"{key!r} stands for other names in car {index} than in car 0, so they make no array")


def _rows(given: object, cars: int, key: Key, width: int) -> NDArray[Any]:
    """A row for each car, and a column for each name. What is not a number is left to be checked."""
    try:
        values = np.asarray(given)
    except ValueError:
        raise InputError(f"the rows of the values for {key!r} differ in length") from None
    values = values.astype(np.float64, copy=False) if values.dtype.kind in "fiub" else np.asarray(given, object)
    if is_one_name(key) and width == 1:
        shapes: list[tuple[int, ...]] = [(cars,), ()]
        rows = values.reshape(-1, 1)
    else:
        shapes, rows = [(cars, width), (cars, 1), (width,), ()], values
    if values.shape not in shapes:
        raise InputError(f"values of the shape {values.shape} do not fit {key!r}, which has the shape {shapes[0]}")
    return np.broadcast_to(rows, (cars, width))


@contextlib.contextmanager
def _naming(index: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.replace(cause=f"car {index}: {error.cause}") from None


class VectorSimulation:
    """Many cars of one scenario that do not meet. Each gives the bits of its own `Simulation`.

    `cars` is their number, or a list with the overrides of each, which go over `overrides`. `simulation[name]` has a
    value for each car, and a list of names or a pattern a row. They step in `threads` threads, by default one for each
    core. Only the signals in `record` are recorded, or with True all.
    """

    def __init__(
        self,
        scenario: Reference,
        overrides: Overrides = None,
        *,
        cars: int | Sequence[Overrides],
        without: Names = (),
        expose: Names = (),
        record: Names | bool = False,
        threads: int | None = None,
    ) -> None:
        without, expose, common = listed(without, "without"), listed(expose, "expose"), as_assignments(overrides)
        recorded: Record = True if record is True else listed(record or (), "record")
        threads = core_count() if threads is None else whole_number(threads, "threads", 1)
        self._cars: list[Car] = []
        shared: dict[tuple[str, ...], OpenSystem] = {}
        with contextlib.ExitStack() as stack:
            for index, own in enumerate(_own_assignments(cars)):
                with _naming(index) if own else contextlib.nullcontext():
                    opened = shared.get(own) or stack.enter_context(
                        open_system(scenario, [*common, *own], without, expose)
                    )
                    self._cars.append(stack.enter_context(Car(opened, recorded)))
                    if self._cars[-1].step_size != self.step_size:
                        raise InputError(f"its `step` differs from the {self.step_size:g} s of car 0")
                if all(member.is_native for member in opened.system.plan.schedule.members):
                    shared[own] = opened  # other FMUs may keep state in their libraries, so each car loads a copy
            masters = [car._master for car in self._cars]
            self._loops = ManyLoops(masters, MASTER.path(), threads, keeps_rows=bool(recorded))
            stack.callback(self._loops.close)
            self._closer = weakref.finalize(self, stack.pop_all().close)
        self._start_times = np.array([master.plan.start_time for master in masters])
        self._end_times = np.array([car.end_time for car in self._cars])
        self._finished = np.array([car.finished for car in self._cars])
        self._failed = np.zeros(len(self), bool)
        self._readings: dict[Key, _Reading] = {}
        self._settings: dict[Key, _Setting] = {}
        self._identity = object()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._cars)

    def __repr__(self) -> str:
        return f"<VectorSimulation of {len(self)} cars of {self._cars[0]._system.scenario.name}>"

    def close(self) -> None:
        """Free the FMUs. Results stay valid."""
        self._readings, self._settings = {}, {}
        self._closer()

    def _refuse_closed(self) -> None:
        if not self._closer.alive:
            raise InputError("the simulation is closed")

    @property
    def time(self) -> Series:
        """Of each car, in s."""
        times: Series = self._start_times + self._loops.ticks() * self.step_size
        return np.rint(times * 1e12) / 1e12

    @property
    def end_time(self) -> Series:
        """At which each car's `duration` runs out, in s."""
        return self._end_times.copy()

    @property
    def step_size(self) -> float:
        """Of a macro step, in s."""
        return self._cars[0].step_size

    @property
    def finished(self) -> Flags:
        """Whether each car's run is over: by its duration, standstill, an event, a rollover or a failure."""
        return self._finished.copy()

    @property
    def failed(self) -> Flags:
        """Whether each car has failed."""
        return self._failed.copy()

    @property
    def failures(self) -> dict[int, str]:
        """The cause, by the index of each car that has failed."""
        return {index: self._cars[index]._failure for index in np.flatnonzero(self._failed).tolist()}

    @property
    def inputs(self) -> list[str]:
        """The names that `without` and `expose` leave to you. These and the next four are the first car's."""
        return self._cars[0].inputs

    @property
    def outputs(self) -> list[str]:
        """The names of the other signals."""
        return self._cars[0].outputs

    @property
    def parameters(self) -> list[str]:
        """The names of the parameters that `reset` takes."""
        return self._cars[0].parameters

    @property
    def units(self) -> dict[str, str]:
        """For every name that can be read."""
        return self._cars[0].units

    def limits(self, pattern: str) -> dict[str, tuple[float, float]]:
        """The least and the most that can be set, for each name that fits."""
        return self._cars[0].limits(pattern)

    def __contains__(self, name: object) -> bool:
        return all(name in car for car in self._cars)

    def __getitem__(self, names: Names) -> Series:
        key = key_of(names)
        if key == "time":
            return self.time
        is_one, on_bus = self._readings.get(key) or self._plan_reading(key)
        if on_bus is None:
            return np.array([car[key] for car in self._cars])
        values: Series = self._loops.gather(on_bus.addresses) * on_bus.factors + on_bus.offsets
        return values[:, 0] if is_one else values

    def _plan_reading(self, key: Key) -> _Reading:
        self._refuse_closed()
        found = {car._variables: car for car in self._cars}
        readings = {variables: car._plan_reading(key) for variables, car in found.items()}
        _refuse_unlike(key, [readings[car._variables].names for car in self._cars])
        on_bus = None
        if all(each.on_bus for each in readings.values()):
            names = readings[self._cars[0]._variables].names
            on_bus = _on_bus(self._cars, [[car._on_bus[name] for name in names] for car in self._cars])
        return self._readings.setdefault(key, _Reading(is_one_name(key) and key in self, on_bus))

    def _targets(self, key: Key, indices: Sequence[int], *, at_start: bool) -> list[list[Target]]:
        """For each of these cars."""
        cars, found = [self._cars[index] for index in indices], {}
        for variables in dict.fromkeys(car._variables for car in cars):
            patterns = listed(key, "names")
            found[variables] = [each for name in patterns for each in variables.settable(name, at_start=at_start)]
        targets = [found[car._variables] for car in cars]
        _refuse_unlike(key, [[each.variable.name for each in own] for own in targets])
        return targets

    def _plan_setting(self, key: Key) -> _Setting:
        self._refuse_closed()
        targets, on_bus = self._targets(key, range(len(self)), at_start=False), None
        if all(each.bus_index >= 0 and each.variable.reference.is_real for own in targets for each in own):
            on_bus = _on_bus(self._cars, [[_place(each) for each in own] for own in targets])
        least = np.array([[each.allowed.minimum for each in own] for own in targets])
        most = np.array([[each.allowed.maximum for each in own] for own in targets])
        return self._settings.setdefault(key, _Setting(targets, on_bus, np.nan_to_num(least), np.nan_to_num(most)))

    def __setitem__(self, names: Names, values: ArrayLike) -> None:
        """They hold until they are set again. One value or one row serves for all cars. Finished cars are left out."""
        key = key_of(names)
        targets, on_bus, least, most = self._settings.get(key) or self._plan_setting(key)
        rows, running = _rows(values, len(self), key, len(targets[0])), np.flatnonzero(~self._finished)
        if on_bus and rows.dtype == np.float64 and ((least <= rows) & (rows <= most))[running].all():
            in_own_units = (rows[running] - on_bus.offsets[running]) / on_bus.factors[running]
            self._loops.scatter(on_bus.addresses[running], in_own_units)
            return
        settings = {}
        for index in running.tolist():
            with _naming(index):
                settings[index] = checked(targets[index], rows[index])
        for index, own in settings.items():
            with _naming(index):
                self._cars[index]._set(own)

    def _chosen(self, cars: ArrayLike | None) -> list[int]:
        """From a mask, indices or one index."""
        self._refuse_closed()
        if cars is None:
            return list(range(len(self)))
        with contextlib.suppress(IndexError, ValueError):
            given = np.atleast_1d(cars)
            indices: list[int] = np.arange(len(self))[given].tolist() if given.size else []
            if given.ndim == 1 and len(set(indices)) == len(indices):
                return indices
        raise InputError(f"`cars` is a mask of {len(self)} flags, or distinct indices below {len(self)}, not {cars!r}")

    def step(self, count: int = 1, *, cars: ArrayLike | None = None) -> None:
        """All cars, or these, take so many macro steps, or fewer if they finish. A failure raises nothing."""
        self._refuse_closed()
        left, is_chosen = whole_number(count, "count", 1), np.full(len(self), cars is None)
        if cars is not None:
            is_chosen[self._chosen(cars)] = True
        if self._finished.all():
            raise InputError("all cars have finished; `reset` or `restore` lets them go on")
        most = max(_STEPS_A_THREAD * self._loops.threads // len(self), _LEAST_BATCH)
        while left and (running := is_chosen & ~self._finished).any():
            batch = min(left, most)
            self._step_batch(batch * running)
            left -= batch

    def _step_batch(self, steps: Integers) -> None:
        try:
            while (steps := self._loops.step(steps)).any():
                for index in np.flatnonzero(steps).tolist():
                    self._cars[index]._take_rows()
        finally:
            statuses = self._loops.statuses()
            for index in np.flatnonzero((statuses != PAUSED) & ~self._finished).tolist():
                self._cars[index].note_end(int(statuses[index]))
                self._look_at(index)

    def _look_at(self, index: int) -> None:
        car = self._cars[index]
        self._finished[index], self._failed[index] = car.finished, bool(car._failure)

    def reset(self, parameters: Mapping[str, ArrayLike] | None = None, *, cars: ArrayLike | None = None) -> None:
        """All cars, or these, start again. A parameter has one value for all of them, or one for each.

        A car that cannot start with its values has failed.
        """
        if not isinstance(parameters, Mapping | None):
            raise InputError("`reset` takes a dictionary, such as {'chassis.initial_speed': [20.0, 30.0]}")
        indices = self._chosen(cars)
        settings: dict[int, list[tuple[Target, float]]] = {index: [] for index in indices}
        for pattern, given in (parameters or {}).items() if indices else ():
            targets = self._targets(text_of(pattern, "parameters"), indices, at_start=True)
            for index, own, row in zip(indices, targets, _rows(given, len(indices), pattern, len(targets[0]))):
                with _naming(index):
                    settings[index] += checked(own, row)
        for index, values in settings.items():
            try:
                self._cars[index].restart(values)
            finally:
                self._look_at(index)

    def _reset_alone(self, index: int, parameters: Mapping[str, ArrayLike]) -> None:
        """As a `Simulation` does, with its errors."""
        try:
            with _naming(index):
                self._cars[index].reset(parameters)
        finally:
            self._look_at(index)

    def save(self) -> SavedStates:
        """The whole state of every car, with the inputs, the parameters and what has been recorded."""
        return SavedStates(self._identity, [car.save() for car in self._cars])

    def restore(self, state: SavedStates, *, cars: ArrayLike | None = None) -> None:
        """All cars, or these, go to a state that this simulation has saved."""
        if not isinstance(state, SavedStates) or state.owner is not self._identity:
            raise InputError("`restore` takes what `save` of the same simulation has returned")
        for index in self._chosen(cars):
            try:
                self._cars[index].restore(state.states[index])
            finally:
                self._look_at(index)

    def signals(self, car: int) -> dict[str, Series]:
        """What `record` names, and `time`: each step of one car since its start."""
        return self._cars[whole_number(car, "car", 0, len(self) - 1)].signals()

    def result(self, car: int, out: FileName | None = None) -> Result:
        """The run of one car so far, as of a `Simulation`. It needs `record=True`."""
        return self._cars[whole_number(car, "car", 0, len(self) - 1)].result(out)
