"""From a log as it was read to a record that can be fitted: smooth motion at an even step, in Jounce's signs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from scipy.signal import butter, sosfiltfilt

from fmu_components.core.errors import InputError, Location
from fmu_components.damper_network.log import Hints, Log, Series
from fmu_components.damper_network.static import best_table

STEP = 0.001
LEAD_IN = 0.1
"""The time for which a model runs before it is judged."""
_SHORTEST, _LONGEST = 1.0, 600.0
_CLEARLY_FIRMER = 1.2


class Record(NamedTuple):
    extension: Series
    """From mid-stroke, at `STEP`."""
    rate: Series
    time: Series
    """Of the force samples, which are the log's own, thinned to about one for each step."""
    tension: Series
    stretch: NDArray[np.int64]
    """For each force sample, the number of its stretch of the log."""
    notes: list[str]

    @property
    def held_out(self) -> NDArray[np.bool_]:
        return np.asarray(self.stretch % 4 == 2)

    def at_samples(self, values: Series) -> Series:
        return np.interp(self.time, STEP * np.arange(len(values)), values)


def _smoothed(time: Series, position: Series, cutoff: float) -> tuple[CubicSpline, float]:
    """Low-passed without phase lag, and the RMS of what that took away."""
    even = np.linspace(0.0, time[-1], len(time))
    raw = CubicSpline(time, position)(even)
    sections = butter(4, min(cutoff, 0.4 / even[1]), fs=1.0 / even[1], output="sos")
    smooth = CubicSpline(even, sosfiltfilt(sections, raw, padlen=min(len(raw) - 1, round(LEAD_IN / even[1]))))
    return smooth, float(np.std(smooth(time) - position))


def _motion(log: Log, cutoff: float, notes: list[str]) -> tuple[Series, CubicSpline]:
    """Uneven stamps are true, or are a logger's jitter on even samples. The right ones give the smoother motion."""
    even = np.linspace(0.0, log.time[-1], len(log.time))
    stamped, roughness = _smoothed(log.time, log.position, cutoff)
    if 1e-6 < np.abs(log.time - even).max() < max(2.0 * even[1], 0.002):
        regular, regular_roughness = _smoothed(even, log.position, cutoff)
        if regular_roughness < roughness:
            notes.append("the time stamps jitter and the motion does not, so the samples are taken as evenly spaced")
            return even, regular
    return log.time, stamped


def _rebound_sign(log: Log, rate: Series, resistance: Series, notes: list[str]) -> float:
    """1 if the position rises in rebound, which is taken to be the firmer direction."""
    speed = min(np.quantile(rate, 0.95), -np.quantile(rate, 0.05))
    falling, rest, rising = np.interp([-speed, 0.0, speed], *best_table(rate, resistance))
    up, down = rising - rest, rest - falling
    if min(up, down) <= 0.0 or max(up, down) < _CLEARLY_FIRMER * min(up, down):
        cause = "neither direction is clearly firmer, so rebound cannot be told; give --rising rebound or compression"
        raise InputError(cause, Location(log.path))
    notes.append(
        f"the position is taken to rise in {'rebound' if up > down else 'compression'}, which makes rebound "
        f"{max(up, down) / min(up, down):.1f} times as firm as compression; if that is wrong, give --rising"
    )
    return 1.0 if up > down else -1.0


def make_record(log: Log, hints: Hints) -> Record:
    stated = {"rebound": 1.0, "compression": -1.0}.get(str(hints.rising).lower())
    if hints.rising is not None and stated is None:
        raise InputError("is either rebound or compression", Location("--rising"))
    if not 5.0 <= hints.cutoff <= 400.0:
        raise InputError("must be from 5 to 400 Hz", Location("--cutoff"))
    if not _SHORTEST <= (duration := log.time[-1]) <= _LONGEST:
        raise InputError(f"lasts {duration:g} s, and a fit takes {_SHORTEST:g} to {_LONGEST:g} s", Location(log.path))
    notes = list(log.notes)
    time, motion = _motion(log, hints.cutoff, notes)
    kept = np.flatnonzero((time >= LEAD_IN) & (time <= duration - 0.2 * LEAD_IN))
    kept = kept[:: max(round(STEP * len(time) / duration), 1)]
    time, force = time[kept], log.force[kept]
    rate = motion(time, 1)
    if min(rate.max(), -rate.min()) < 1e-4:
        raise InputError("the damper must move both ways, in rebound and in compression", Location(log.path))
    if not np.ptp(force) or abs(correlation := np.corrcoef(rate, force)[0, 1]) < 0.3:
        cause = "the force hardly follows the velocity; check the columns, or lower --cutoff if the position is noisy"
        raise InputError(cause, Location(log.path))
    resistance = np.sign(correlation) * force  # a damper takes energy in
    sign = stated or _rebound_sign(log, rate, resistance, notes)
    grid = STEP * np.arange(int(duration / STEP) + 1)
    position = motion(grid)
    extension = sign * (position - 0.5 * (position.max() + position.min()))
    stretch = (time / min(0.5, duration / 12.0)).astype(np.int64)
    return Record(extension, sign * motion(grid, 1), time, sign * resistance, stretch, notes)
