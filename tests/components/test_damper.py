import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fmu_components.core.errors import InputError
from fmu_components.core.table import held_value, integral, value_and_slope
from fmu_components.damper.prepare import prepare_damper
from fmu_components.reading.tabulated import knots


def damper_file(tmp_path, curve):
    (path := tmp_path / "damper.yaml").write_text(f"curve: {curve}")
    return path


@pytest.mark.parametrize(("rate", "force", "slope"), [(0.05, -200, 4000), (-0.5, 500, 1000), (2.1, -2400, 1000)])
def test_force_and_tangent_follow_the_table(rig, tmp_path, rate, force, slope):
    damper = rig(prepare_damper(damper_file(tmp_path, "[[-1, -1 kN], [0, 0], [100 mm/s, 400], [1.1, 1400]]")), gain=2)
    damper.step(stroke__rate=rate)
    assert (damper["load.force"], damper["load.damping"]) == pytest.approx((2 * force, 2 * slope))


@pytest.mark.parametrize(
    ("curve", "message"),
    [
        ("[[-1, 900], [1, -900]]", "feed energy in"),
        ("[[0, 0], [1, 900]]", "both compression"),
        ("[[-1, -900], [1, 900], [0.5, 600]]", "row 3 has 0.5 after 1"),
    ],
)
def test_bad_tables_are_refused(tmp_path, curve, message):
    with pytest.raises(InputError, match=f"damper.yaml:1: .*{message}"):
        prepare_damper(damper_file(tmp_path, curve))


@given(st.dictionaries(st.integers(-50, 50), st.floats(-1e3, 1e3), min_size=1, max_size=20), st.floats(-60, 60))
def test_tables_interpolate_like_numpy(rows, x):
    table = sorted(rows.items())
    assert held_value(knots(table), x) == pytest.approx(np.interp(x, *zip(*table)), abs=1e-9)


@given(st.dictionaries(st.integers(-9, 9), st.floats(-10, 10), min_size=2, max_size=8), st.floats(-12, 12))
def test_a_tables_integral_matches_quadrature(rows, x):
    table, grid = knots(sorted(rows.items())), np.linspace(0, x, 2001)
    assert integral(table, x) == pytest.approx(
        np.trapezoid([value_and_slope(table, at)[0] for at in grid], grid), abs=0.01
    )
