"""The metrics of a stop, in SI."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orchestrator.composition.system import REST_SPEED
from orchestrator.evaluation.layout import corners
from orchestrator.evaluation.signals import Series, Signals, part_of, row_count, where_falls
from orchestrator.evaluation.stretches import between, is_long, stretch_steps

LOCK_SLIP = 0.9
_OPEN = 0.05
"""Of a valve's command, which may stand for a pulse shorter than a sample."""
_LOCK_SPEED = 15.0 / 3.6
_ESTIMATE_SPEED = 20.0 / 3.6


def _slip(signals: Signals, corner: str, rolling_radius: float) -> Series:
    """Negative in braking, in either direction. For a tire that reports none it follows from the wheel's spin."""
    if f"tire.{corner}.slip_ratio" in signals:
        return signals[f"tire.{corner}.slip_ratio"] * np.sign(signals.get(f"tire.{corner}.speed", 1.0))
    rolling = np.abs(signals[f"chassis.wheel.{corner}.hub.spin"]) * rolling_radius
    return np.asarray(rolling / np.maximum(signals["chassis.speed"], REST_SPEED) - 1.0)


def _longest_run(flags: NDArray[np.bool_]) -> int:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return int((edges[1::2] - edges[::2]).max(initial=0))


def _cycle_rate(inlet: Series, outlet: Series, time: Series) -> float | None:
    """Cycles per second from the first dump to the last. A cycle is a dump that follows a build."""
    acting = np.flatnonzero((inlet > _OPEN) | (outlet > _OPEN))
    dumping = outlet[acting] > _OPEN
    starts = acting[1:][dumping[1:] & ~dumping[:-1]]
    return (len(starts) - 1) / float(time[starts[-1]] - time[starts[0]]) if len(starts) > 1 else None


def _largest(values: Series) -> float | None:
    return float(np.abs(values).max()) if len(values) else None


def _control_metrics(signals: Signals, span: slice) -> dict[str, float | None]:
    """How well the ABS knew the speed, and what it took to keep the course."""

    def during(name: str) -> Series:
        return signals[name][span] if name in signals else np.zeros(0)

    time, speed, steering = during("time"), during("chassis.speed"), during("driver.steering_angle")
    estimate, fast, turned = during("abs.reference.speed"), speed > _ESTIMATE_SPEED, steering - steering[:1]
    articulations = [during(name) for name in signals if re.fullmatch(r"chassis\.unit\.\w+\.articulation", name)]
    forward, sideways = during("chassis.velocity.x"), during("chassis.velocity.y")
    return {
        "reference_error": _largest(estimate[fast] / speed[fast] - 1.0) if len(estimate) else None,
        "steering_2s": _largest(turned[: np.searchsorted(time, time[0] + 2.0, "right")]),
        "steering_max": _largest(turned),
        "lane_offset": _largest(during("driver.path.error")),
        "yaw_rate_max": _largest(during("chassis.yaw_rate")),
        "sideslip_max": _largest(np.arctan2(sideways, forward * np.sign(forward[0]))[speed > _LOCK_SPEED])
        if len(forward) and len(sideways)
        else None,
        **({"articulation_max": _largest(np.concatenate(articulations))} if articulations else {}),
        "abs_fault": _largest(during("abs.fault")),
    }


def _from_first_press(signals: Signals, pedal: str) -> Signals:
    """One stretch of a long run."""
    size = stretch_steps(signals)
    for start in range(0, row_count(signals), size):
        if len(pressed := np.flatnonzero(part_of(signals, pedal, start, start + size) > 0.0)):
            return between(signals, max(start + pressed[0] - 1, 0), start + pressed[0] + size)
    return between(signals, 0, 1)


def braking_metrics(signals: Signals, rolling_radius: float) -> dict[str, Any]:
    """Empty if the moving vehicle never braked. What needs a full stop, or a signal that is missing, is None."""
    pedal = "brakes.pedal" if "brakes.pedal" in signals else "driver.pedal"
    if pedal not in signals or "chassis.speed" not in signals:
        return {}
    if is_long(signals):
        signals = _from_first_press(signals, pedal)
    pressed, speed = np.flatnonzero(signals[pedal] > 0.0), signals["chassis.speed"]
    if not len(pressed) or speed[start := max(pressed[0] - 1, 0)] <= REST_SPEED:
        return {}
    standing = np.flatnonzero(speed[start:] <= REST_SPEED)
    span = slice(start, start + standing[0] + 1 if len(standing) else None)
    time, speed = signals["time"][span], speed[span]
    if "chassis.distance" in signals:
        distance = signals["chassis.distance"][span]
    else:
        distance = np.cumsum([0.0, *(0.5 * np.diff(time) * (speed[1:] + speed[:-1]))])
    drift = turn = None
    if all(f"chassis.{name}" in signals for name in ("position.x", "position.y", "yaw")):
        x, y, turn = (
            float(np.diff(signals[f"chassis.{n}"][span][[0, -1]])[0]) for n in ("position.x", "position.y", "yaw")
        )
        heading = signals["chassis.yaw"][start]
        drift = float(y * np.cos(heading) - x * np.sin(heading))

    begin, end = (where_falls(speed, share * speed[0], distance) for share in (0.8, 0.1))
    fast, step = speed > _LOCK_SPEED, time[1] - time[0] if len(time) > 1 else 0.0
    locks, rates, pulsation = [], {}, {}
    developed = fast & (speed < 0.8 * speed[0])
    for corner in corners(signals):
        locks.append(_longest_run((_slip(signals, corner, rolling_radius)[span] < -LOCK_SLIP) & fast))
        if developed.any() and (torque := f"chassis.wheel.{corner}.brake_torque") in signals:
            pulsation[corner] = float(signals[torque][span][developed].std())
        valves = f"abs.wheel.{corner}.valves"
        if f"{valves}.inlet" in signals and f"{valves}.outlet" in signals:
            inlet, outlet = (signals[f"{valves}.{valve}"][span][fast] for valve in ("inlet", "outlet"))
            rates[corner] = _cycle_rate(inlet, outlet, time[fast])
    return {
        "brake_time": float(time[0]),
        "brake_speed": float(speed[0]),
        "stopping_distance": float(distance[-1] - distance[0]) if len(standing) else None,
        "stopping_time": float(time[-1] - time[0]) if len(standing) else None,
        "mfdd": float((0.8**2 - 0.1**2) * speed[0] ** 2 / (2.0 * (end - begin))) if begin and end else None,
        "longest_lock": float(max(locks) * step) if locks else None,
        "lateral_drift": drift,
        "heading_change": turn,
        **_control_metrics(signals, span),
        "cycle_rate": rates,
        "torque_pulsation": pulsation,
    }
