"""Random profiles with the ISO 8608 spectrum G(n) = G(n0) (n/n0)^-2, where n0 = 0.1 cycles/m."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

CLASSES = "abcdefgh"
_PERIOD = 2621.44
"""In m. A track repeats after this."""
_SAMPLES_PER_WAVE = 8
_BAND = (0.011, 2.83)
"""The standard's band for roads, in cycles/m."""
_REFERENCE = 0.1


def class_level(letter: str) -> float:
    """The mean G(n0) of a class, in m³."""
    return float(16e-6 * 4.0 ** CLASSES.index(letter))


def is_sharp(letter: str, shortest_wave: float) -> bool:
    """Whether a tire must envelop it: with waves shorter than the standard's band, or rougher than class E."""
    return shortest_wave < 0.99 / _BAND[1] or letter > "e"


def tracks(letter: str, seed: int, track_width: float, shortest_wave: float) -> tuple[float, NDArray[np.float64]]:
    """The spacing, and left and right heights: sums of sines with amplitudes sqrt(2 G Δn) and seeded phases.

    Each track has exactly the class's spectrum. Their phases differ by a normal angle whose variance makes the
    correlation exp(-2π n track_width): long waves lift both sides, short ones are independent. That law is our
    assumption; the standard gives none. Shorter waves come on top of the same longer ones.
    """
    samples = 2 ** max(math.ceil(math.log2(_SAMPLES_PER_WAVE * _PERIOD / shortest_wave)), 16)
    n = np.arange(samples // 2 + 1) / _PERIOD
    spectrum = np.zeros((2, n.size), complex)
    for band, stream in (_BAND, seed), ((_BAND[1], math.inf), [seed, 1]):
        inside = (n >= band[0]) & (n <= band[1])
        random = np.random.Generator(np.random.PCG64(stream))
        phase = random.uniform(0.0, 2.0 * np.pi, inside.sum())
        difference = random.standard_normal(inside.sum()) * np.sqrt(4.0 * np.pi * n[inside] * track_width)
        amplitude = np.sqrt(2.0 * class_level(letter) * (n[inside] / _REFERENCE) ** -2 * n[1])
        spectrum[:, inside] = amplitude * np.exp(1j * (phase + np.outer((0.5, -0.5), difference)))
    spectrum[:, n > 1.0 / shortest_wave] = 0.0
    return _PERIOD / samples, np.fft.irfft(spectrum, samples) * (samples / 2)


class Estimate(NamedTuple):
    frequencies: NDArray[np.float64]
    densities: NDArray[np.float64]
    """Means over third octaves, in m³ against cycles/m."""
    level: float
    """G(n0) of the standard's line that fits them best, in logarithms and within its band."""

    @property
    def letter(self) -> str:
        return CLASSES[min(max(round(math.log(self.level / class_level("a"), 4.0)), 0), len(CLASSES) - 1)]


def estimate(heights: NDArray[np.float64], spacing: float) -> Estimate | None:
    """By Welch's method on the slope, whose spectrum is nearly white. None for a track too short or too smooth."""
    from scipy.signal import welch

    if len(heights) < 128:
        return None
    n, density = welch(np.diff(heights), 1.0 / spacing, nperseg=min(len(heights) // 4, round(400.0 / spacing)))
    usable = (n >= 3.0 * n[1]) & (n <= 0.25 / spacing)
    n, density = n[usable], density[usable] / (2.0 * np.sin(np.pi * n[usable] * spacing)) ** 2
    thirds = np.floor(3.0 * np.log2(n / _BAND[1]))
    centres = np.array([np.exp(np.log(n[thirds == third]).mean()) for third in np.unique(thirds)])
    levels = np.array([(density * (n / _REFERENCE) ** 2)[thirds == third].mean() for third in np.unique(thirds)])
    fitted = levels[(centres >= _BAND[0]) & (centres <= _BAND[1]) & (levels > 1e-4 * levels.max())]
    if len(fitted) < 3 or fitted.max() < 1e-12:
        return None
    return Estimate(centres, levels * (centres / _REFERENCE) ** -2, float(np.exp(np.log(fitted).mean())))
