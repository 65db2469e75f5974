"""The FMUs of a plan, loaded into this process and driven by the compiled loop."""

import ctypes
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from fmu_components.core.component import OK
from fmu_components.core.errors import JounceError
from fmu_components.core.layout import offsets, pack, unpack
from fmu_components.network.stepping import NOT_FINITE, TIME, Traffic
from orchestrator.master import calls, loop
from orchestrator.master.loaded import LOG, Loaded, listening
from orchestrator.master.plan import Outcome, Plan, Status
from orchestrator.master.ring import SharedRing

_CAUSES = {
    calls.DISCARD: "it could not complete the step, and logged no cause",
    calls.ENDLESS_EVENTS: "its events do not come to an end",
}


class FmuError(JounceError):
    """An FMU refused a call, or a value is not finite. The ring's `ACTIVE` counter says which FMU."""


class Ensemble:
    def __init__(self, plan: Plan, ring: SharedRing, library: Path) -> None:
        self.plan, self.ring, self._library = plan, ring, ctypes.CDLL(str(library))
        self.loaded: list[Loaded] = []
        self.notes: list[str] = []
        self._block = np.zeros(0)

    @contextmanager
    def _calling(self, index: int) -> Iterator[None]:
        self.ring.counters[loop.ACTIVE] = index
        try:
            with listening():
                yield
        except Exception as error:  # FMPy raises plain Exception for an FMU that does not load
            folder = str(self.plan.schedule.members[index].folder)
            raise FmuError("; ".join(LOG) or str(error).replace(folder, "")) from error

    def _traffic(self) -> Traffic:
        traffic: Traffic = unpack(Traffic, self._block, offsets(loop.Loop)["traffic"])
        return traffic

    def _call_loop(self, name: str) -> int:
        function = getattr(self._library, f"{name}_loop")
        function.argtypes, function.restype = [ctypes.c_void_p, ctypes.c_void_p], ctypes.c_int64
        with listening():
            return int(function(self._block.ctypes.data, self.ring.block.ctypes.data))

    def _failure(self, status: int, logged: str) -> FmuError:
        if status != NOT_FINITE:
            return FmuError(logged or _CAUSES.get(status, "it returned an error and logged no cause"))
        traffic = self._traffic()
        for index, member in enumerate(self.plan.schedule.members):
            if any(instruction.result == traffic.culprit for instruction in member.program):
                self.ring.counters[loop.ACTIVE] = index
        return FmuError(f"{self.plan.schedule.bus[traffic.culprit].name} is {traffic.bus[traffic.culprit]}")

    def initialize(self) -> None:
        """Load the FMUs and bring them to their common start."""
        plan, schedule = self.plan, self.plan.schedule
        state = loop.Loop(ticks=plan.ticks, paced=plan.paced, recorded=[each.place for each in schedule.recorded])
        state.network, state.traffic = schedule.network(plan.step, plan.start_time)
        state.stops = schedule.stops
        state.bounds = [loop.Bound(place=place, limit=limit) for place, limit in plan.bounds.items()]
        if plan.rest:
            speeds = [loop.Bound(place=place, limit=limit) for place, limit in plan.rest.speeds.items()]
            state.rest = loop.Rest(speeds=speeds, ticks=plan.rest.ticks)
        for index, member in enumerate(schedule.members):
            with self._calling(index):
                self.loaded.append(Loaded(member))
                self.loaded[-1].enter_initialization(plan.start_time)
                state.slaves.append(self.loaded[-1].for_loop(plan.start_time))
        self._block = pack(state)
        if (status := self._call_loop("start")) != OK:
            raise self._failure(status, "; ".join(LOG))
        if (culprit := self._traffic().culprit) != TIME:
            cause = "as when the tires lack the grip for it, or an algebraic loop does not settle"
            self.notes.append(
                f"the start is not quite in equilibrium ({schedule.bus[culprit].name} still changes), {cause}"
            )
        for index, loaded in enumerate(self.loaded):
            with self._calling(index):
                loaded.fmu.exitInitializationMode()

    def run(self) -> Status:
        status, logged = self._call_loop("run"), "; ".join(LOG)
        if status in (OK, loop.INTERRUPTED):
            return "completed" if status == OK else "interrupted"
        active = self.loaded[self.ring.counters[loop.ACTIVE]]
        if status == calls.ENDED or (status == calls.DISCARD and not logged and active.asks_to_end()):
            self.notes.append(f"{active.member.name} ended the run at t = {self._traffic().bus[TIME]:g} s")
            return "completed"
        raise self._failure(status, logged)

    def terminate(self) -> None:
        for index, loaded in enumerate(self.loaded):
            with self._calling(index):
                loaded.fmu.terminate()
                loaded.fmu.freeInstance()

    def carry_out(self) -> Outcome:
        """The whole plan, from loading the FMUs to freeing them."""
        outcome = Outcome("completed", notes=self.notes)
        try:
            self.initialize()
            self.ring.rows[:] = 0.0  # take the page faults before the clock starts
            outcome.first_step_at = time.time()
            outcome.status = self.run()
            self.terminate()
        except FmuError as failure:
            outcome.status, outcome.message = "failed", str(failure)
        return outcome
