import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from fmu_components.core.document import parse
from fmu_components.core.schema import validated
from fmu_components.road.description import RoadSpec
from fmu_components.road.surface import friction_at, height_and_slope


def road(text):
    return validated(RoadSpec, parse(text, "test")).build()


ROUGH = road("{grade: 5 %, roughness: {class: C, seed: 3, start: 50}}")


def profile(surface, y):
    return np.array([height_and_slope(surface, x, y)[0] for x in np.arange(10, 2000, 0.05)])


@pytest.mark.parametrize(("letter", "level"), [("A", 16e-6), ("B", 64e-6), ("D", 1024e-6)])
@pytest.mark.parametrize("y", [0.76, -0.76])
def test_the_estimated_spectrum_is_that_of_the_class(letter, level, y):
    """Oracle: ISO 8608's class means, by Welch's method. A class spans a factor of 4; this asks for 15 % an octave."""
    n, density = signal.welch(profile(road(f"roughness: {{class: {letter}}}"), y), fs=20, nperseg=4096)
    for low in (0.08, 0.16, 0.32, 0.64, 1.28):
        band = (n >= low) & (n < 2 * low)
        assert np.mean(density[band] * (n[band] / 0.1) ** 2) == pytest.approx(level, rel=0.15)


def test_long_waves_lift_both_tracks_and_short_ones_differ():
    surface = road("roughness: {class: B}")
    n, coherence = signal.coherence(profile(surface, 0.76), profile(surface, -0.76), fs=20, nperseg=4096)
    assert coherence[(n > 0.012) & (n < 0.025)].mean() > 0.5
    assert coherence[(n > 0.5) & (n < 2)].mean() < 0.15


def test_the_seed_decides_the_profile():
    one, same, other = (road(f"roughness: {{class: B, seed: {seed}}}").left for seed in (1, 1, 2))
    assert one == same != other


@given(st.floats(40, 6000), st.floats(-2, 2))
def test_the_slope_is_the_derivative_of_the_height(x, y):
    after, before = height_and_slope(ROUGH, x + 1e-5, y)[0], height_and_slope(ROUGH, x - 1e-5, y)[0]
    assert height_and_slope(ROUGH, x, y)[1] == pytest.approx((after - before) / 2e-5, abs=1e-4)


def test_the_road_is_a_plane_before_the_roughness_starts():
    assert height_and_slope(ROUGH, 49.0, 0.7) == pytest.approx((2.45, 0.05))


def test_friction_by_position():
    surface = road("{friction: 0.9, patches: [{friction: 0.5, x: [10, 20]}, {friction: 0.2, x: [15, 30], y: [0, 5]}]}")
    points = [(5, 1), (12, 1), (17, 1), (17, -1), (25, -1), (25, 1)]
    assert [friction_at(surface, x, y) for x, y in points] == [0.9, 0.5, 0.2, 0.5, 0.9, 0.2]
