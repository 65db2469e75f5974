"""What a run keeps for the 3D view: a few variables of its FMUs, at about the rate of a screen."""

import math
import re

from orchestrator.master.plan import Frames, SignalInfo
from orchestrator.wiring.instance import Instance

FRAMES_FILE = "frames.parquet"
_FRAME_INTERVAL = 0.02
_LEAST_FRAMES = 500
"""A short run gets more frames a second."""
_SHOWN = re.compile(
    r"(body\.[\w.]+\.(position|orientation)|wheel\.\w+\.hub\.(position|orientation)|load\.(force|arm)"
    r"|attachment\.[\w.]+\.motion\.deflection)\.[wxyz]|wheel\.\w+\.spin_angle|mode\[\d+\]\.amplitude"
)


def frames_of(instances: list[Instance], step: float, duration: float) -> Frames:
    interval = min(_FRAME_INTERVAL, duration / _LEAST_FRAMES) if duration < 2.0 else _FRAME_INTERVAL
    frames = Frames(max(math.floor(interval / step + 1e-6), 1))
    for instance in instances:
        variables = [
            each
            for each in instance.fmu.scalars_named(instance.name, _SHOWN)
            if each.reference.is_real and each.causality in ("output", "local", "constant")
        ]
        frames.references.append([each.reference for each in variables])
        frames.signals += [SignalInfo(each.name, each.unit_name or "1", each.description) for each in variables]
    return frames
