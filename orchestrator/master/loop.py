"""The master loop, compiled like a component: it times the steps of the network, records and paces them.

Each step adds one row to the ring.
"""

import math

from fmu_components.core.component import OK
from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.network.stepping import (
    READING_OUTPUTS,
    STEPPING,
    TIME,
    BusState,
    Network,
    ScheduleEntry,
    advance,
    gather_inputs,
    read_outputs,
    settle,
)
from orchestrator.master.calls import ENDED, WARNING, call_do_step_in_lanes
from orchestrator.master.handle import InstanceHandle, exchange, get_values, meet_first_event, set_inputs
from orchestrator.master.integrator import SAME_TIME
from orchestrator.master.live import Live, serve
from orchestrator.master.pacing import Pace, lateness, must_stop, wait
from orchestrator.master.shared import (
    ACTIVE,
    BACKLOG,
    CHANGES,
    CHANGES_READ,
    FRAMES,
    INTERRUPTED,
    OVERRUN,
    PAUSED,
    READ,
    STOP,
    WRITTEN,
    Ring,
    clock_cycles,
    clock_ns,
    observe,
    publish,
    sleep_ns,
)

TIMING_COLUMNS = ("step", "overrun", "live")
"""These follow the signals in a row, and are followed by the time of each FMU."""
_NAP = 1_000_000


class Bound(Struct):
    """A limit on the size of a signal."""

    bus_index: int
    limit: float


class Rest(Struct):
    """Stop once a speed has been large, and then all have stayed small for `ticks`. Off if `ticks` is 0."""

    speeds: list[Bound]
    ticks: int
    has_moved: bool
    quiet: int


class Loop(Struct):
    network: Network
    bus_state: BusState
    ticks: int
    ended_by: int = -1
    """The FMU that has asked for the earliest end, to which `ticks` is then cut."""
    pace: Pace
    live: Live
    frame_every: int = 1
    rest: Rest
    stops: list[int]
    bounds: list[Bound]
    """Past any of these the run ends."""
    handles: list[InstanceHandle]
    lane_instances: list[int]
    lane_room: list[float]
    """These two serve the instances that are stepping in lanes."""
    recorded: list[int]
    tick: int
    """The steps that are done."""
    steps_to_pause: int = -1
    """Negative to run to the end."""
    status: int = PAUSED
    """Any other means that the run is over."""
    lap_start: int
    """In cycles, as the next two: when the last FMU returned."""
    step_cycles: int
    live_cycles: int


@kernel
def _lap(loop: Loop) -> int:
    now = clock_cycles()
    cycles = max(now - loop.lap_start, 0)
    loop.lap_start = now
    loop.step_cycles += cycles
    return cycles


@kernel
def _serve_live(loop: Loop, ring: Ring) -> int:
    if len(loop.live.controls) + len(loop.live.links) == 0:
        return OK
    publish(ring.counters, ACTIVE, -1)
    status = serve(loop.live, loop.bus_state.bus, ring, loop.tick, loop.network.step)
    loop.live_cycles = _lap(loop)
    return status


@kernel
def _meet_end(loop: Loop, index: int) -> int:
    """The run goes on to the first row at or after an FMU's end. `ENDED` if that row is recorded already."""
    network, handle = loop.network, loop.handles[index]
    last_row = math.ceil((handle.end.value - network.start) / network.step - SAME_TIME)
    if last_row <= loop.ticks:
        loop.ticks, loop.ended_by = last_row, index
    if last_row <= loop.tick:
        return ENDED
    entry = network.entries[index]
    entry.delay = min(entry.delay, last_row - 1 - loop.tick)
    return OK if entry.delay else exchange(handle, entry, loop.bus_state, READING_OUTPUTS)


@kernel
def _step_in_lanes(loop: Loop, ring: Ring, first: int) -> int:
    """Sets and steps the instances that begin at `first`. If they decline, each then takes its step alone."""
    network, bus_state, leader = loop.network, loop.bus_state, loop.handles[first]
    for lane in range(leader.lane_count):
        handle = loop.handles[first + lane]
        publish(ring.counters, ACTIVE, first + lane)
        status = gather_inputs(network, bus_state, network.entries[first + lane])
        if status != OK:
            return status
        status = set_inputs(handle, bus_state)
        if status > WARNING:
            return status
        loop.lane_instances[lane] = handle.instance
    entry, count, time = network.entries[first], leader.lane_count, bus_state.bus[TIME]
    has_stepped = call_do_step_in_lanes(
        leader.do_step_in_lanes, loop.lane_instances, count, time, entry.step, loop.lane_room
    )
    for lane in range(count):
        loop.handles[first + lane].has_stepped = has_stepped != 0
    return OK if has_stepped else gather_inputs(network, bus_state, entry)


@kernel
def _timed_exchange(owner: tuple[Loop, Ring], index: int, entry: ScheduleEntry, bus_state: BusState, stage: int) -> int:
    loop, ring = owner
    handle = loop.handles[index]
    if handle.lane_count > 1 and handle.lane == 0 and stage == STEPPING:
        status = _step_in_lanes(loop, ring, index)
        if status != OK:
            return status
    publish(ring.counters, ACTIVE, index)
    status = exchange(handle, entry, bus_state, stage)
    if status == ENDED:
        status = _meet_end(loop, index)
    if handle.lane_count == 1:
        handle.cycles = _lap(loop)
    elif handle.lane == handle.lane_count - 1:
        share = _lap(loop) // handle.lane_count
        for lane in range(handle.lane_count):
            loop.handles[index - lane].cycles = share
    return _serve_live(loop, ring) if index == loop.live.after and stage == STEPPING and status == OK else status


@kernel
def start(loop: Loop, ring: Ring) -> int:
    return settle(loop.network, loop.bus_state, _timed_exchange, (loop, ring))


@kernel
def begin(loop: Loop, ring: Ring) -> int:
    """Once initialization has ended, which may have changed the outputs."""
    for index, handle in enumerate(loop.handles):
        publish(ring.counters, ACTIVE, index)
        status = meet_first_event(handle)
        if status == ENDED:
            loop.ticks, loop.ended_by = 0, index
        elif status != OK:
            return status
    return read_outputs(loop.network, loop.bus_state, _timed_exchange, (loop, ring))


@kernel
def _await_room(loop: Loop, ring: Ring, row: int) -> int:
    """For this row and the next step's changes. A paced run ends rather than wait for its recording."""
    counters, most_changes = ring.counters, ring.changes.capacity - len(loop.live.controls)
    while (
        row - observe(counters, READ) >= ring.rows.capacity
        or counters[CHANGES] - observe(counters, CHANGES_READ) > most_changes
    ):
        if observe(counters, STOP):
            return INTERRUPTED
        if loop.pace.paced:
            return BACKLOG
        sleep_ns(_NAP)
    return OK


@kernel
def _record_frame(loop: Loop, ring: Ring) -> None:
    """A view is not worth a failed run, so the FMUs' statuses do not count."""
    frames, count = ring.frames, ring.counters[FRAMES]
    offset = count % frames.capacity * frames.width
    for handle in loop.handles:
        get_values(handle, handle.shown, frames.values, offset)
        for transfer in handle.shown:
            offset += transfer.group.value_count
    publish(ring.counters, FRAMES, count + 1)


@kernel
def _record(loop: Loop, ring: Ring, row: int) -> int:
    """Returns the offset in the ring after the row's signals."""
    values, start = ring.rows.values, row % ring.rows.capacity * ring.rows.width
    bus = loop.bus_state.bus
    for column, source in enumerate(loop.recorded):
        values[start + column] = bus[source]
    if ring.frames.width and row % loop.frame_every == 0:
        _record_frame(loop, ring)
    return start + len(loop.recorded)


@kernel
def _record_timing(loop: Loop, values: list[float], first: int, seconds: float, is_late: bool) -> None:
    """The clock times the step, and each part gets its share by the cycles that it took."""
    cycle = seconds / max(loop.step_cycles, 1)
    values[first], values[first + 1] = seconds, 1.0 if is_late else 0.0
    values[first + 2] = cycle * loop.live_cycles
    for index, handle in enumerate(loop.handles):
        values[first + len(TIMING_COLUMNS) + index] = cycle * handle.cycles
        handle.cycles = 0


@kernel
def _has_come_to_rest(rest: Rest, bus: list[float]) -> bool:
    if rest.ticks == 0:
        return False
    size = 0.0
    for speed in rest.speeds:
        size = max(size, abs(bus[speed.bus_index]) / speed.limit)
    rest.has_moved |= size > 2.0
    rest.quiet = rest.quiet + 1 if size < 1.0 else 0
    return rest.has_moved and rest.quiet >= rest.ticks


@kernel
def _is_stopped(loop: Loop) -> bool:
    stopped = False
    for bus_index in loop.stops:
        stopped |= loop.bus_state.bus[bus_index] != 0.0
    for bound in loop.bounds:
        stopped |= abs(loop.bus_state.bus[bound.bus_index]) > bound.limit
    return stopped


@kernel
def _step(loop: Loop, ring: Ring) -> int:
    status = _serve_live(loop, ring) if loop.live.after < 0 else OK
    if status == OK:
        status = advance(loop.network, loop.bus_state, loop.tick, _timed_exchange, (loop, ring))
    if status == OK:
        publish(ring.counters, ACTIVE, -1)
        status = _await_room(loop, ring, loop.tick + 1)
    return status


@kernel
def _steps(loop: Loop, ring: Ring) -> int:
    began, loop.lap_start = clock_ns(), clock_cycles()
    if loop.tick == 0:
        loop.pace.origin = began
    while loop.tick < loop.ticks:
        if loop.steps_to_pause == 0:
            return PAUSED
        loop.steps_to_pause -= 1
        tick, loop.step_cycles = loop.tick, 0
        status = _step(loop, ring)
        if status != OK:
            return status
        loop.tick += 1
        timing = _record(loop, ring, tick + 1)

        _lap(loop)
        now = clock_ns()
        late = lateness(loop.pace, tick, loop.network.step, began, now)
        _record_timing(loop, ring.rows.values, timing, 1e-9 * (now - began), late > 0)
        publish(ring.counters, WRITTEN, tick + 2)
        if must_stop(loop.pace, late):
            return OVERRUN
        began = wait(loop.pace, now, late)
        if loop.pace.paced:
            loop.lap_start = clock_cycles()
        if observe(ring.counters, STOP):
            return INTERRUPTED
        if _has_come_to_rest(loop.rest, loop.bus_state.bus) or _is_stopped(loop):
            break
    return OK


@kernel
def run(loop: Loop, ring: Ring) -> int:
    """Row 0 is the start. After `PAUSED`, the next call goes on."""
    if ring.counters[WRITTEN] == 0:
        timing = _record(loop, ring, 0)
        for column in range(timing, ring.rows.width):
            ring.rows.values[column] = 0.0
        publish(ring.counters, WRITTEN, 1)
    if loop.status == PAUSED:
        loop.status = _steps(loop, ring)
    return loop.status
