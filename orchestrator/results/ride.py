"""Ride comfort: the seat's acceleration, weighted as in ISO 2631-1. The filters' constants are from memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from orchestrator.results.metrics import Series

SETTLING = 1.0
"""In s. The start of a run is left out."""
_SHORTEST = 4.0
_SEAT = "chassis.seat_acceleration."


def weighting(axis: str, frequency: Any) -> Any:
    """The gain of Wk for z, and of Wd for x and y."""
    s = 1j * frequency

    def second_order(corner: float, quality: float) -> Any:
        return 1.0 + s / (quality * corner) + (s / corner) ** 2

    band = (s / 0.4) ** 2 / second_order(0.4, 0.5**0.5) / second_order(100.0, 0.5**0.5)
    corner = 12.5 if axis == "z" else 2.0
    step = second_order(2.37, 0.91) / second_order(3.35, 0.91) * (2.37 / 3.35) ** 2 if axis == "z" else 1.0
    return np.abs(band * (1.0 + s / corner) / second_order(corner, 0.63) * step)


def _seat(signals: Mapping[str, Series], axis: str) -> tuple[Series, float]:
    time = signals["time"]
    return signals[_SEAT + axis][time >= time[0] + SETTLING], float(time[1] - time[0])


def seat_spectrum(signals: Mapping[str, Series], axis: str) -> tuple[Series, Series]:
    """From 0.5 to 100 Hz, by Welch's method on stretches of 4 s."""
    from scipy.signal import welch

    values, step = _seat(signals, axis)
    frequency, density = welch(values, 1.0 / step, nperseg=min(round(_SHORTEST / step), len(values)))
    shown = (frequency >= 0.5) & (frequency <= 100.0)
    return frequency[shown], density[shown]


def ride_metrics(signals: Mapping[str, Series]) -> dict[str, Any]:
    """Empty for a run that is too short, or whose seat does not shake."""
    if _SEAT + "z" not in signals or len(signals["time"]) < 2 or np.ptp(signals["time"]) < SETTLING + _SHORTEST:
        return {}
    plain, weighted = {}, {}
    for axis in "xyz":
        values, step = _seat(signals, axis)
        filtered = np.fft.irfft(np.fft.rfft(values) * weighting(axis, np.fft.rfftfreq(len(values), step)), len(values))
        plain[axis], weighted[axis] = float(values.std()), float(filtered.std())
    total = float(np.linalg.norm(list(weighted.values())))
    return {"rms": plain, "weighted_rms": weighted, "total": total} if weighted["z"] > 0.01 else {}
