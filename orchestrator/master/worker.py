"""The stepping process: loads the FMUs, finds their common start, and runs the compiled loop.

It reads one pickled job from standard input, and stops when that input closes, so it never outlives its parent.
"""

import ctypes
import os
import pickle
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from fmpy import calloc, fmi2, free
from fmpy.logging import addLoggerProxy

from fmu_components.core.layout import Block, items_at, offsets, pack
from orchestrator.master import loop
from orchestrator.master.plan import Member, Outcome, Plan
from orchestrator.master.ring import SharedRing

_MAX_PASSES = 50
_TOLERANCE = 1e-7
_FMI2_DISCARD = 2


class _Failure(Exception):
    pass


def _address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


class _Slave:
    """An instance of an FMU."""

    def __init__(self, member: Member) -> None:
        self.member = member
        self.fmu: Any = None
        self.callbacks = fmi2.fmi2CallbackFunctions()
        self.logger = self.callbacks.logger = fmi2.fmi2CallbackLoggerTYPE(self._log)
        self.callbacks.allocateMemory = fmi2.fmi2CallbackAllocateMemoryTYPE(calloc)
        self.callbacks.freeMemory = fmi2.fmi2CallbackFreeMemoryTYPE(free)
        addLoggerProxy(ctypes.byref(self.callbacks))

    def _log(self, _environment: Any, name: bytes, status: int, _category: bytes, message: bytes) -> None:
        if status >= _FMI2_DISCARD:
            _LOG.append(message.decode(errors="replace"))

    def enter_initialization(self) -> None:
        member = self.member
        self.fmu = fmi2.FMU2Slave(
            guid=member.guid, unzipDirectory=member.folder, modelIdentifier=member.identifier, instanceName=member.name
        )
        self.fmu.instantiate(callbacks=self.callbacks)
        self.fmu.setReal(list(member.parameters), list(member.parameters.values()))
        self.fmu.setupExperiment(startTime=0.0)
        self.fmu.enterInitializationMode()

    def set_inputs(self, bus: Block) -> None:
        self.fmu.setReal(list(self.member.sources), bus[list(self.member.sources.values())])

    def get_outputs(self, bus: Block) -> None:
        first = self.member.first_output
        bus[first : first + len(self.member.outputs)] = self.fmu.getReal(self.member.outputs)

    def for_loop(self) -> loop.Slave:
        member, library = self.member, self.fmu.dll
        return loop.Slave(
            instance=self.fmu.component,
            set_real=_address(library.fmi2SetReal),
            do_step=_address(library.fmi2DoStep),
            get_real=_address(library.fmi2GetReal),
            every=member.every,
            input_references=np.array(list(member.sources), np.uint32).tobytes(),
            sources=list(member.sources.values()),
            inputs=[0.0] * len(member.sources),
            output_references=np.array(member.outputs, np.uint32).tobytes(),
            first_output=member.first_output,
            output_count=len(member.outputs),
        )


_LOG: list[str] = []
"""The errors that FMUs have logged. FMPy's logger proxy is one for the whole process."""


class _Session:
    def __init__(self, plan: Plan, ring: SharedRing) -> None:
        self.plan, self.ring = plan, ring
        self.slaves = [_Slave(member) for member in plan.schedule.members]
        self.bus = np.zeros(len(plan.schedule.bus))
        self.notes: list[str] = []

    @contextmanager
    def _calling(self, slave: _Slave) -> Iterator[None]:
        self.ring.counters[loop.ACTIVE] = self.slaves.index(slave)
        try:
            yield
        except Exception as error:  # FMPy raises plain Exception for an FMU that does not load
            raise _Failure(_LOG[-1] if _LOG else str(error)) from error
        if not np.isfinite(self.bus).all():
            raise _Failure(self._not_finite())

    def _not_finite(self) -> str:
        place = int(np.argmin(np.isfinite(self.bus)))
        return f"{self.plan.schedule.bus[place].name} is {self.bus[place]}"

    def initialize(self) -> None:
        """Pass values round the ports, in stepping order, until they stop changing."""
        for slave in self.slaves:
            with self._calling(slave):
                slave.enter_initialization()
                slave.get_outputs(self.bus)
        for _ in range(_MAX_PASSES):
            before = self.bus.copy()
            for slave in self.slaves:
                with self._calling(slave):
                    slave.set_inputs(self.bus)
                    slave.get_outputs(self.bus)
            change = np.abs(self.bus - before) / (1.0 + np.abs(self.bus))
            if change.max(initial=0.0) < _TOLERANCE:
                break
        else:
            worst = self.plan.schedule.bus[int(change.argmax())].name
            self.notes.append(f"the start is not in equilibrium: {worst} still changed after {_MAX_PASSES} passes")
        for slave in self.slaves:
            with self._calling(slave):
                slave.fmu.exitInitializationMode()

    def step(self, library: Path) -> Outcome:
        plan, schedule = self.plan, self.plan.schedule
        state = loop.Loop(step=plan.step, ticks=plan.ticks, paced=plan.paced, recorded=schedule.recorded, bus=self.bus)
        state.slaves = [slave.for_loop() for slave in self.slaves]
        if plan.rest:
            state.rest = loop.Rest(
                signal=schedule.place(plan.rest.signal), threshold=plan.rest.threshold, ticks=plan.rest.ticks
            )
        block = pack(state)
        first, count = items_at(block, offsets(loop.Loop)["bus"])
        self.bus = block[first : first + count]
        self.ring.rows[:] = 0.0  # take the page faults before the clock starts
        run_loop = ctypes.CDLL(str(library)).run_loop
        run_loop.argtypes, run_loop.restype = [ctypes.c_void_p, ctypes.c_void_p], ctypes.c_int64

        outcome = Outcome("completed", first_step_at=time.time(), notes=self.notes)
        code = run_loop(block.ctypes.data, self.ring.block.ctypes.data)
        if code == loop.INTERRUPTED:
            outcome.status = "interrupted"
        elif code == loop.NOT_FINITE:
            outcome.status, outcome.message = "failed", self._not_finite()
        elif code != loop.COMPLETED:
            outcome.status, outcome.message = "failed", _LOG[-1] if _LOG else "it returned an error and logged no cause"
        return outcome

    def terminate(self) -> None:
        for slave in self.slaves:
            with self._calling(slave):
                slave.fmu.terminate()
                slave.fmu.freeInstance()


def _exit_when_parent_does() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(1)


def main() -> None:
    try:
        plan, library, ring_path, outcome_path = pickle.load(sys.stdin.buffer)
    except EOFError:
        return
    threading.Thread(target=_exit_when_parent_does, daemon=True).start()
    session = _Session(plan, SharedRing(ring_path))
    try:
        session.initialize()
        outcome = session.step(library)
        if outcome.status != "failed":
            session.terminate()
    except _Failure as failure:
        outcome = Outcome("failed", str(failure))
    outcome_path.write_bytes(pickle.dumps(outcome))


if __name__ == "__main__":
    main()
