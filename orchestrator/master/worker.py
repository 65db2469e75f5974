"""The stepping process: loads the FMUs, finds their common start, and runs the compiled loop.

It reads one pickled job from standard input, and stops when that input closes, so it never outlives its parent.
"""

import ctypes
import os
import pickle
import sys
import threading

from orchestrator.master.ensemble import Ensemble
from orchestrator.master.parent import hide_input
from orchestrator.master.ring import SharedRing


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
    outcome = Ensemble(plan, SharedRing(ring_path), library).carry_out()
    outcome_path.write_bytes(pickle.dumps(outcome))
    sys.stdout.flush()
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
    os._exit(0)  # some FMUs crash when their library is unloaded


if __name__ == "__main__":
    hide_input()
    main()
