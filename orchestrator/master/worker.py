"""The stepping process: loads the FMUs, finds their common start, and runs the compiled loop.

It reads one pickled job from standard input, and stops when that input closes, so it never outlives its parent.
"""

import ctypes
import os
import pickle
import sys
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np

from fmu_components.core.layout import items_at, offsets, pack
from orchestrator.master import loop
from orchestrator.master.ensemble import Ensemble, FmuError, Slave, last_logged_error
from orchestrator.master.plan import Outcome, Plan
from orchestrator.master.ring import SharedRing


def _address(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def _for_loop(slave: Slave) -> loop.Slave:
    member, library = slave.member, slave.fmu.dll
    return loop.Slave(
        instance=slave.fmu.component,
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


def _step(ensemble: Ensemble, plan: Plan, ring: SharedRing, library: Path) -> Outcome:
    schedule = plan.schedule
    state = loop.Loop(step=plan.step, ticks=plan.ticks, paced=plan.paced, recorded=schedule.recorded, bus=ensemble.bus)
    state.slaves = [_for_loop(slave) for slave in ensemble.slaves]
    if plan.rest:
        state.rest = loop.Rest(
            signal=schedule.place(plan.rest.signal), threshold=plan.rest.threshold, ticks=plan.rest.ticks
        )
    block = pack(state)
    first, count = items_at(block, offsets(loop.Loop)["bus"])
    ensemble.bus = block[first : first + count]
    ring.rows[:] = 0.0  # take the page faults before the clock starts
    run_loop = ctypes.CDLL(str(library)).run_loop
    run_loop.argtypes, run_loop.restype = [ctypes.c_void_p, ctypes.c_void_p], ctypes.c_int64

    outcome = Outcome("completed", first_step_at=time.time(), notes=ensemble.notes)
    code = run_loop(block.ctypes.data, ring.block.ctypes.data)
    if code == loop.INTERRUPTED:
        outcome.status = "interrupted"
    elif code == loop.NOT_FINITE:
        outcome.status, outcome.message = "failed", ensemble.not_finite()
    elif code != loop.COMPLETED:
        outcome.status, outcome.message = "failed", last_logged_error("it returned an error and logged no cause")
    return outcome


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
    ring = SharedRing(ring_path)
    ensemble = Ensemble(plan.schedule, lambda index: ring.counters.put(loop.ACTIVE, index))
    try:
        ensemble.initialize()
        outcome = _step(ensemble, plan, ring, library)
        if outcome.status != "failed":
            ensemble.terminate()
    except FmuError as failure:
        outcome = Outcome("failed", str(failure))
    outcome_path.write_bytes(pickle.dumps(outcome))


if __name__ == "__main__":
    main()
