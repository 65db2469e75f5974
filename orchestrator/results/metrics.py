"""Braking metrics and step-time statistics, in SI."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orchestrator.master.loop import TIMING_COLUMNS
from orchestrator.scenario.system import REST_SPEED

Series = NDArray[np.float64]
LOCK_SLIP = 0.9
LOCK_SPEED = 15.0 / 3.6


def corners(signals: Mapping[str, Series]) -> list[str]:
    return [name.split(".")[1] for name in signals if name.startswith("tire.") and name.endswith(".slip_ratio")]


def _longest_run(flags: NDArray[np.bool_]) -> int:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return int((edges[1::2] - edges[::2]).max(initial=0))


def _distance_at(speed: Series, distance: Series, level: float) -> float | None:
    """Where the speed first falls to `level`, interpolated."""
    below = np.flatnonzero(speed <= level)
    if not len(below) or below[0] == 0:
        return None
    after = below[0]
    return float(np.interp(level, speed[[after, after - 1]], distance[[after, after - 1]]))


def _cycle_rate(inlet: Series, outlet: Series, time: Series) -> float | None:
    """Cycles per second from the first dump on. A cycle is a dump that follows a build."""
    acting = np.flatnonzero((inlet > 0.5) | (outlet > 0.5))
    dumping = outlet[acting] > 0.5
    starts = acting[1:][dumping[1:] & ~dumping[:-1]]
    return len(starts) / float(time[-1] - time[starts[0]]) if len(starts) > 1 else None


def braking_metrics(signals: Mapping[str, Series]) -> dict[str, Any]:
    """Empty if the moving vehicle never braked. What needs a full stop is None if there was none."""
    if "driver.pedal" not in signals:
        return {}
    pressed, speed = np.flatnonzero(signals["driver.pedal"] > 0.0), signals["chassis.speed"]
    if not len(pressed) or speed[start := max(pressed[0] - 1, 0)] <= REST_SPEED:
        return {}
    standing = np.flatnonzero(speed[start:] <= REST_SPEED)
    span = slice(start, start + standing[0] + 1 if len(standing) else None)
    time, distance, yaw = (signals[name][span] for name in ("time", "chassis.distance", "chassis.yaw"))
    x, y = (np.diff(signals[f"chassis.position.{axis}"][span][[0, -1]])[0] for axis in "xy")
    speed = speed[span]

    begin, end = (_distance_at(speed, distance, share * speed[0]) for share in (0.8, 0.1))
    fast, step = speed > LOCK_SPEED, time[1] - time[0] if len(time) > 1 else 0.0
    locks, rates = [], {}
    for corner in corners(signals):
        slip = signals[f"tire.{corner}.slip_ratio"][span] * np.sign(signals[f"tire.{corner}.speed"][span])
        locks.append(_longest_run((slip < -LOCK_SLIP) & fast))
        if (valves := f"abs.wheel.{corner}.valves") + ".inlet" in signals:
            inlet, outlet = (signals[f"{valves}.{valve}"][span][fast] for valve in ("inlet", "outlet"))
            rates[corner] = _cycle_rate(inlet, outlet, time[fast])
    return {
        "brake_time": float(time[0]),
        "brake_speed": float(speed[0]),
        "stopping_distance": float(distance[-1] - distance[0]) if len(standing) else None,
        "stopping_time": float(time[-1] - time[0]) if len(standing) else None,
        "mfdd": float((0.8**2 - 0.1**2) * speed[0] ** 2 / (2.0 * (end - begin))) if begin and end else None,
        "longest_lock": float(max(locks) * step),
        "lateral_drift": float(y * np.cos(yaw[0]) - x * np.sin(yaw[0])),
        "heading_change": float(yaw[-1] - yaw[0]),
        "cycle_rate": rates,
    }


def timing_summary(times: Mapping[str, Series], step: float) -> dict[str, Any]:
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
