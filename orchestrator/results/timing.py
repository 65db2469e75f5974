"""The statistics of a run's step times."""

from typing import Any

import numpy as np

from orchestrator.evaluation.signals import Signals
from orchestrator.master.loop import TIMING_COLUMNS


def timing_summary(times: Signals, step: float) -> dict[str, Any]:
    """The first row is the start, not a step."""
    steps = times["step"][1:]
    if not len(steps):
        return dict.fromkeys(("rti", "step_median", "step_p999", "step_max")) | {"overruns": 0, "components": {}}
    return {
        "rti": float(steps.mean() / step),
        "step_median": float(np.median(steps)),
        "step_p999": float(np.quantile(steps, 0.999)),
        "step_max": float(steps.max()),
        "overruns": int(times["overrun"].sum()),
        "components": {name: float(times[name][1:].mean()) for name in times if name not in ("time", *TIMING_COLUMNS)},
    }
