"""The FMUs of a plan, loaded into this process and driven by the compiled loop."""

import ctypes
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fmu_components.core.component import OK
from fmu_components.core.declaration import fields
from fmu_components.core.errors import JounceError
from fmu_components.core.layout import offsets, pack, unpack
from fmu_components.network.foreign import RETURNED_EARLY
from fmu_components.network.stepping import NOT_FINITE, TIME, BusState
from orchestrator.master import calls, loop, privileges, shared
from orchestrator.master.cvode import sundials_addresses
from orchestrator.master.handle import InstanceHandle
from orchestrator.master.integrator import MAX_EVENTS, MAX_SOLVER_STEPS
from orchestrator.master.lanes import LANES, lane_groups
from orchestrator.master.live import Live
from orchestrator.master.loaded import LoadedInstance, load
from orchestrator.master.log import FmuLog, Logger
from orchestrator.master.pacing import Pace
from orchestrator.master.plan import Endpoint, Outcome, Plan, Status
from orchestrator.master.ring import SharedRing, moment
from orchestrator.master.udp import IGNORED, Counts, UdpLink

_CAUSES = {
    calls.DISCARD: "it could not complete the step, and logged no cause",
    calls.ENDLESS_EVENTS: "its events do not come to an end",
    RETURNED_EARLY: "it keeps returning before the end of its step, although early return is not allowed",
}
_INTEGRATOR_CAUSES = {
    calls.NO_SOLUTION: "the solver finds no step short enough, as when a derivative is not finite or a state grows "
    "without bound",
    calls.TOO_MANY_STEPS: f"the solver took {MAX_SOLVER_STEPS} steps within one `step`. If the model neither switches "
    "back and forth nor has left its range, give it a shorter `step` or a larger `tolerance`",
    calls.CHATTERING: f"it had {MAX_EVENTS} events within one `step`, as when a switch chatters or a contact bounces "
    "ever faster. Give the model a hysteresis or a state of rest, or set `solver: fixed_step`, which meets one state "
    "event a step",
}
TOO_LARGE = "a whole number beyond 2^53, which a signal cannot hold exactly"


class FmuError(JounceError):
    """An FMU refused a call, or a value is not finite. The ring's `ACTIVE` counter says which FMU."""


def _open_socket(endpoint: Endpoint) -> socket.socket:
    opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    opened.setblocking(False)
    try:
        if endpoint.address:
            opened.bind((endpoint.address, endpoint.port))
    except OSError as error:
        opened.close()
        where = f"{endpoint.address}:{endpoint.port}"
        raise JounceError(f"the link '{endpoint.name}' cannot listen on {where}: {error.strerror}") from error
    return opened


class Master:
    def __init__(self, plan: Plan, ring: SharedRing, library: Path) -> None:
        self.plan, self.ring, self._library = plan, ring, ctypes.CDLL(str(library))
        self.loaded: list[LoadedInstance] = []
        self.notes: list[str] = []
        self._logs = [FmuLog(member.logged_names) for member in plan.schedule.members]
        self._logger, self._block = Logger(self._library, self._hear), np.zeros(0)
        self._sockets: list[socket.socket] = []

    def _row(self) -> int:
        return int(self.ring.counters[shared.WRITTEN])

    def _hear(self, status: int, text: bytes) -> None:
        """A message belongs to the FMU that is being called, whatever name that gives."""
        if (active := self.ring.counters[shared.ACTIVE]) >= 0:
            self._logs[active].add(status, text, self._row())

    def _logged_cause(self) -> str:
        return self._logs[int(self.ring.counters[shared.ACTIVE])].take_cause(self._row())

    @contextmanager
    def _calling(self, index: int) -> Iterator[None]:
        self.ring.counters[shared.ACTIVE] = index
        try:
            yield
        except Exception as error:  # FMPy raises plain Exception for an FMU that does not load
            folder = str(self.plan.schedule.members[index].folder)
            raise FmuError(self._logged_cause() or str(error).replace(folder, "")) from error

    def _unpacked(self, kind: Any, name: str) -> Any:
        """A field of the loop."""
        return unpack(kind, self._block, offsets(loop.Loop)[name])

    def _call_loop(self, name: str) -> int:
        function = getattr(self._library, f"{name}_loop")
        function.argtypes, function.restype = [ctypes.c_void_p, ctypes.c_void_p], ctypes.c_int64
        return int(function(self._block.ctypes.data, self.ring.block.ctypes.data))

    def _failure(self, status: int) -> FmuError:
        if cause := _INTEGRATOR_CAUSES.get(status):
            if status == calls.TOO_MANY_STEPS and not sundials_addresses():
                cause += ". FMPy has no CVode for this machine, so a stiff model takes many steps"
            logged = self._logged_cause()
            return FmuError(f"{cause}. It logged: {logged}" if logged else cause)
        if status != NOT_FINITE:
            return FmuError(self._logged_cause() or _CAUSES.get(status, "it returned an error and logged no cause"))
        bus_state = self._unpacked(BusState, "bus_state")
        faulty = bus_state.faulty_index
        for index, member in enumerate(self.plan.schedule.members):
            if any(instruction.result == faulty for instruction in member.program):
                self.ring.counters[shared.ACTIVE] = index
            reference = dict(enumerate(member.outputs, member.first_output)).get(faulty)
            if reference and reference.type.endswith("Int64"):
                way_out = "to run without it, connect it to `none`"
                return FmuError(f"{self.plan.schedule.bus[faulty].name} is {TOO_LARGE}; {way_out}")
        return FmuError(f"{self.plan.schedule.bus[faulty].name} is {bus_state.bus[faulty]}")

    def in_words(self, failure: JounceError) -> str:
        who = self.ring.caller([member.name for member in self.plan.schedule.members])
        return f"{who} failed {self.ring.moment(self.plan.start_time, self.plan.step)}: {failure}"

    def initialize(self) -> None:
        """Load the FMUs and bring them to their common start."""
        self._load()
        self._start()

    def _load(self) -> None:
        plan, schedule = self.plan, self.plan.schedule
        state = loop.Loop(ticks=plan.ticks, recorded=[each.bus_index for each in schedule.recorded])
        state.pace, state.live, state.frame_every = plan.pace, plan.live, plan.frames.every
        for link, endpoint in zip(plan.live.links, plan.endpoints):
            self._sockets.append(_open_socket(endpoint))
            link.socket = self._sockets[-1].fileno()
        state.network, state.bus_state = schedule.network(plan.step, plan.start_time)
        state.stops = schedule.stops
        state.bounds = [loop.Bound(bus_index=bus_index, limit=limit) for bus_index, limit in plan.bounds.items()]
        if plan.rest:
            speeds = [loop.Bound(bus_index=bus_index, limit=limit) for bus_index, limit in plan.rest.speeds.items()]
            state.rest = loop.Rest(speeds=speeds, ticks=plan.rest.ticks)
        for index, member in enumerate(schedule.members):
            with self._calling(index):
                self.loaded.append(load(member, self._logger))
                self.loaded[-1].enter_initialization(plan.start_time)
                shown = plan.frames.references[index] if plan.frames.references else []
                state.handles.append(self.loaded[-1].for_loop(plan.start_time, shown, self._library))
        self._assign_lanes(state)
        self._block = pack(state)

    def _assign_lanes(self, state: loop.Loop) -> None:
        state.lane_instances = [0] * LANES
        for group in lane_groups(self.plan.schedule.members, self.plan.live.after):
            first = self.loaded[group.start]
            room = first.room_for_lanes()
            if not room:
                continue
            state.lane_room = [0.0] * max(room, len(state.lane_room))
            for lane, index in enumerate(group):
                handle = state.handles[index]
                handle.lane, handle.lane_count, handle.do_step_in_lanes = lane, len(group), first.lanes_address()

    def _start(self) -> None:
        schedule = self.plan.schedule
        if (status := self._call_loop("start")) != OK:
            raise self._failure(status)
        faulty_index = self._block.view(np.int64)[offsets(loop.Loop)["bus_state"] + offsets(BusState)["faulty_index"]]
        if faulty_index != TIME:
            cause = "as when the tires lack the grip for it, or an algebraic loop does not settle"
            self.notes.append(
                f"the start is not quite in equilibrium ({schedule.bus[faulty_index].name} still changes), {cause}"
            )
        for index, loaded in enumerate(self.loaded):
            with self._calling(index):
                loaded.exit_initialization()
        if (status := self._call_loop("begin")) != OK:
            raise self._failure(status)

    def _take_privileges(self) -> dict[str, str]:
        grants = privileges.request(self.plan.realtime_options)
        sleeps = offsets(loop.Loop)["pace"] + offsets(Pace)["sleeps"]
        self._block.view(np.int64)[sleeps] = grants.get("priority") == privileges.GRANTED
        return grants

    def _packet_counts(self) -> dict[str, dict[str, int]]:
        links = unpack(list[UdpLink], self._block, offsets(loop.Loop)["live"] + offsets(Live)["links"])
        return {
            endpoint.name: {name: getattr(link.counts, name) for name in fields(Counts)}
            for endpoint, link in zip(self.plan.endpoints, links)
        }

    def _own_failure(self, status: int) -> JounceError:
        if status == shared.OVERRUN:
            late = self._unpacked(Pace, "pace").latest / 1e6
            return JounceError(f"a step ended {late:.3g} ms late, and `realtime.overrun` is `stop`")
        if status == shared.BACKLOG:
            return JounceError("the recording fell too far behind, and a paced run does not wait for it")
        name = next(name for name, counts in self._packet_counts().items() if counts["timeouts"])
        ignored = [f"{n} {kind}" for kind, n in self._packet_counts()[name].items() if n and kind in IGNORED]
        came = f"; packets that came were ignored: {', '.join(ignored)}" if ignored else ""
        return JounceError(f"the link '{name}' is in lock-step, and got no answer within its `patience`{came}")

    def _note_end(self, index: int) -> None:
        """Of the FMU that asked for it. pythonfmu asks so after any failure, which only its log tells apart."""
        loaded, log = self.loaded[index], self._logs[index]
        if loaded.is_python and log.ends_in_error():
            self.ring.counters[shared.ACTIVE] = index
            raise FmuError(log.take_cause(log.last_row))
        end = self._unpacked(list[InstanceHandle], "handles")[index].end.value
        said = log.take_cause(log.last_row) if log.last_row >= self._row() - loaded.member.every else ""
        self.notes.append(f"{loaded.member.name} ended the run at t = {end:g} s" + (f": {said}" if said else ""))

    def _end(self, status: int) -> Status:
        """Raises if the loop's status is a failure."""
        if status == shared.INTERRUPTED:
            return "interrupted"
        if status in (shared.OVERRUN, shared.BACKLOG, shared.UNANSWERED):
            raise self._own_failure(status)
        if status not in (OK, calls.ENDED):
            raise self._failure(status)
        if (index := int(self._block.view(np.int64)[offsets(loop.Loop)["ended_by"]])) >= 0:
            self._note_end(index)
        return "completed"

    def terminate(self) -> None:
        for index, loaded in enumerate(self.loaded):
            with self._calling(index):
                loaded.fmu.terminate()
                loaded.fmu.freeInstance()

    def _warnings(self) -> Iterator[str]:
        for member, log in zip(self.plan.schedule.members, self._logs):
            yield from log.warnings(member.name, lambda row: moment(row, self.plan.start_time, self.plan.step))

    def carry_out(self) -> Outcome:
        """The whole plan, from loading the FMUs to freeing them."""
        outcome = Outcome("completed", notes=self.notes)
        try:
            self.initialize()
            self.ring.touch()
            outcome.grants = self._take_privileges() if self.plan.pace.paced else {}
            outcome.first_step_at = time.time()
            outcome.status = self._end(self._call_loop("run"))
            self.terminate()
        except JounceError as failure:
            outcome.status, outcome.message = "failed", self.in_words(failure)
        self.notes += self._warnings()
        if len(self._block):
            outcome.pace, outcome.packets = self._unpacked(Pace, "pace"), self._packet_counts()
        return outcome
