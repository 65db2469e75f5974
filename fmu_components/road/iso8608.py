"""Random profiles with the ISO 8608 spectrum G(n) = G(n0) (n/n0)^-2, where n0 = 0.1 cycles/m."""

import numpy as np
from numpy.typing import NDArray

SPACING = 0.04
SAMPLES = 2**16
"""A track repeats after SAMPLES x SPACING = 2621 m."""
_BAND = (0.011, 2.83)
_REFERENCE = 0.1


def class_level(letter: str) -> float:
    """The mean G(n0) of a class, in m³."""
    return float(16e-6 * 4.0 ** "abcdefgh".index(letter))


def tracks(letter: str, seed: int, track_width: float) -> NDArray[np.float64]:
    """Left and right heights: sums of sines with amplitudes sqrt(2 G Δn) and seeded phases.

    Each track has exactly the class's spectrum. Their phases differ by a normal angle whose variance makes the
    correlation exp(-2π n track_width): long waves lift both sides, short ones are independent. That law is our
    assumption; the standard gives none.
    """
    n = np.fft.rfftfreq(SAMPLES, SPACING)
    inside = (n >= _BAND[0]) & (n <= _BAND[1])
    amplitude = np.sqrt(2.0 * class_level(letter) * (n[inside] / _REFERENCE) ** -2 * n[1])
    random = np.random.Generator(np.random.PCG64(seed))
    phase = random.uniform(0.0, 2.0 * np.pi, amplitude.size)
    difference = random.standard_normal(amplitude.size) * np.sqrt(4.0 * np.pi * n[inside] * track_width)
    spectrum = np.zeros((2, n.size), complex)
    spectrum[:, inside] = amplitude * np.exp(1j * (phase + np.outer((0.5, -0.5), difference)))
    return np.fft.irfft(spectrum, SAMPLES) * (SAMPLES / 2)
