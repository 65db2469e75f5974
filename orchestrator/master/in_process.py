"""The master in the process of its caller, who takes a few steps at a time, and may go back or start again."""

import contextlib
import ctypes
import math
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fmu_components.core.errors import JounceError
from fmu_components.core.layout import Block, items_at, offsets, slot_count
from fmu_components.network.stepping import BusState
from orchestrator.master import shared
from orchestrator.master.algorithm import TOO_LARGE, FmuError, Master
from orchestrator.master.continuous import ContinuousState
from orchestrator.master.groups import ValueReference
from orchestrator.master.handle import InstanceHandle
from orchestrator.master.loaded import Values
from orchestrator.master.log import FmuLog
from orchestrator.master.loop import Loop
from orchestrator.master.plan import Outcome, Plan
from orchestrator.master.ring import SharedRing

TICK, STEPS_TO_PAUSE, STATUS = (offsets(Loop)[name] for name in ("tick", "steps_to_pause", "status"))
RING_BYTES = 500_000
"""Small enough to stay in the processor's cache."""


class MasterState(NamedTuple):
    block: Block
    counters: list[int]
    fmus: list[tuple[bytes, Values]]
    """Each with what the elements of its arrays were set to."""
    logs: list[FmuLog]
    notes: list[str]


class InProcessMaster(Master):
    """To step, set `slots[STEPS_TO_PAUSE]` to no more than the ring has room for, and call `resume`."""

    def __init__(self, plan: Plan, library: Path, ring_bytes: int = RING_BYTES) -> None:
        super().__init__(plan, SharedRing.create(None, plan, ring_bytes), library)
        self._first_counters = self.ring.counters.tolist()
        self._first_logs = [log.copy() for log in self._logs]

    def initialize(self) -> None:
        self._load()
        self._first_block = self._block.copy()
        first, count = items_at(self._block, offsets(Loop)["bus_state"] + offsets(BusState)["bus"])
        self.bus = self._block[first : first + count]
        self.slots = self._block.view(np.int64).data
        addresses = (ctypes.c_void_p(block.ctypes.data) for block in (self._block, self.ring.block))
        self.resume = partial(self._library["run_loop"], *addresses)  # without argtypes, whose checks take time
        self._start_paused()

    def address_of(self, slot: int) -> int:
        """Of a slot of the loop. It holds through a restart and a restore."""
        return int(self._block.ctypes.data) + slot * self._block.itemsize

    def _start_paused(self) -> None:
        self._start()
        self.slots[STEPS_TO_PAUSE] = 0
        if (status := self.resume()) != shared.PAUSED:
            self._end(status)

    def _put_block(self, block: Block) -> None:
        """It may have the addresses of instances that have been replaced since."""
        self._block[:] = block
        first, _ = items_at(block, offsets(Loop)["handles"])
        for index, loaded in enumerate(self.loaded):
            handle, fields = first + index * slot_count(InstanceHandle), offsets(InstanceHandle)
            self.slots[handle + fields["instance"]] = loaded.fmu.component or 0
            self.slots[handle + fields["continuous"] + offsets(ContinuousState)["instance"]] = loaded.fmu.component or 0

    def restart(
        self, values: Mapping[int, Values], inputs: Mapping[int, Values], bus_values: Mapping[int, float]
    ) -> None:
        """With other start values, by the index of the FMU or on the bus.

        Other tools' FMUs get new instances, since many do not implement a reset.
        """
        self.ring.go_to(self._first_counters)
        self._logs, self.notes = [log.copy() for log in self._first_logs], []
        for index, loaded in enumerate(self.loaded):
            with self._calling(index):
                if loaded.member.is_native:
                    loaded.fmu.reset()
                else:
                    loaded.free_instance()
                    loaded.instantiate()
                loaded.enter_initialization(self.plan.start_time, values.get(index, {}), inputs.get(index, {}))
        self._put_block(self._first_block)
        self.bus[list(bus_values)] = list(bus_values.values())
        self._start_paused()

    def save(self) -> MasterState:
        """All rows must have been taken from the ring.

        CVode's history cannot be copied, so it starts again here, both in the run that goes on and in a restored one.
        """
        first, count = items_at(self._block, offsets(Loop)["handles"])
        has_history = first + offsets(InstanceHandle)["continuous"] + offsets(ContinuousState)["has_history"]
        for index in range(count):
            self.slots[has_history + index * slot_count(InstanceHandle)] = False
        counters, states = self.ring.counters.tolist(), []
        for index, loaded in enumerate(self.loaded):
            with self._calling(index):
                states.append((loaded.serialized_state(), dict(loaded.elements)))
        return MasterState(self._block.copy(), counters, states, [log.copy() for log in self._logs], list(self.notes))

    def restore(self, state: MasterState) -> None:
        for index, (loaded, (serialized, elements)) in enumerate(zip(self.loaded, state.fmus)):
            with self._calling(index):
                loaded.restore_state(serialized)
            loaded.elements = dict(elements)
        self._put_block(state.block)
        self.ring.go_to(state.counters)
        self._logs, self.notes = [log.copy() for log in state.logs], list(state.notes)

    def get(self, index: int, reference: ValueReference) -> float:
        with self._calling(index):
            value = self.loaded[index].get(reference)
        if math.isnan(value) and not reference.is_real:
            raise FmuError(f"the value is {TOO_LARGE}")
        return value

    def set(self, index: int, reference: ValueReference, value: float) -> None:
        with self._calling(index):
            self.loaded[index].set({reference: value})

    def failure_at_end(self, status: int) -> str:
        """To be called once, when the loop has ended. Empty if it has ended well."""
        try:
            self._end(status)
        except JounceError as failure:
            return self.in_words(failure)
        return ""

    def outcome(self, failure: str) -> Outcome:
        return Outcome("failed" if failure else "completed", failure, notes=[*self.notes, *self._warnings()])

    def free(self) -> None:
        """The libraries of other tools' FMUs stay loaded, since some crash when they are unloaded."""
        while self.loaded:
            loaded = self.loaded.pop()
            if loaded.fmu.component:
                with contextlib.suppress(Exception):  # it is refused after a failure
                    loaded.fmu.terminate()
            loaded.free_instance()
            if loaded.member.is_native:
                loaded.fmu.freeLibrary()
