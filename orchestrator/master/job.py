"""What the stepping process is sent, and the file in which it answers."""

import pickle
from pathlib import Path
from typing import NamedTuple

from orchestrator.master.plan import Outcome, Plan

_OUTCOME_BYTES = 1 << 16
"""Set aside, so that the child can answer even if the disk has filled."""
_ANSWERED = b"!"
"""The first byte, which is written last."""


class Job(NamedTuple):
    plan: Plan | None
    """None for that of the job before."""
    library: Path
    ring: Path
    outcome: Path


def reserve_outcome(path: Path) -> None:
    path.unlink(missing_ok=True)
    path.write_bytes(bytes(_OUTCOME_BYTES))


def write_outcome(path: Path, outcome: Outcome) -> None:
    with path.open("r+b") as file:
        file.seek(len(_ANSWERED))
        file.write(pickle.dumps(outcome))
        file.flush()
        file.seek(0)
        file.write(_ANSWERED)


def read_outcome(path: Path) -> Outcome | None:
    """None until it is whole."""
    with path.open("rb", buffering=0) as file:
        outcome: Outcome | None = pickle.loads(file.readall()) if file.read(1) == _ANSWERED else None
    return outcome
