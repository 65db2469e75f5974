import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rigs import jounce

from fmu_components.core.vectors import Vec3
from fmu_components.reading.shipped import TIRE
from fmu_components.tire.carcass import effective_radius, elastic_load, free_radius, relaxation_lengths
from fmu_components.tire.magic_formula import Scaling, Slip, forces
from fmu_components.tire.tir import read_tir

BOOK = read_tir(TIRE.find("205_60R15"))[0]
MFEVAL = [
    ("MagicFormula52_Parameters", "MagicFormula52"),
    ("MagicFormula61_Parameters", "MagicFormula61"),
    ("MagicFormula62_Parameters", "MagicFormula62"),
    ("pacejka_book_205_60R15", "pacejka_205_60R15"),
]


def at(Fz=4000.0, kappa=0.0, alpha=0.0, gamma=0.0, **scaling):
    return forces(BOOK, Slip(Fz, kappa, alpha, gamma, 16.7, 220e3), Scaling(**scaling))


def files(samples, tire, table):
    return samples / "tir" / f"{tire}.tir", samples / "reference" / f"{table}_mfeval_excerpt.csv"


@pytest.mark.parametrize(("tire", "table"), MFEVAL)
def test_points_command_matches_mfeval(samples, tire, table):
    tir, points = files(samples, tire, table)
    ours = np.genfromtxt(io.StringIO(jounce("tire", tir, "--points", points).stdout), delimiter=",", names=True)
    reference = np.genfromtxt(points, delimiter=",", names=True)
    assert ours.dtype.names == ("Fz", "kappa", "alpha", "gamma", "Vx", "p", "Fx", "Fy", "Mx", "My", "Mz")
    for name in ours.dtype.names:
        assert ours[name] == pytest.approx(reference[name], abs=0.01)


@pytest.mark.parametrize(("tire", "table"), MFEVAL)
def test_radii_and_relaxation_lengths_match_mfeval(samples, tire, table):
    """MFeval iterates for the loaded radius, so the load is recovered to 0.1 % rather than to rounding."""
    tir, points = files(samples, tire, table)
    c = read_tir(tir)[0]
    for row in np.genfromtxt(points, delimiter=",", names=True):
        slip = Slip(*list(row)[:6])
        lengths = relaxation_lengths(c, slip, forces(c, slip, Scaling()))
        assert lengths == pytest.approx((row["sigma_kappa"], row["sigma_alpha"]), rel=1e-6)
        if "Re" in row.dtype.names:
            spin = (1 + slip.kappa) * slip.Vx / row["Re"]
            assert effective_radius(c, slip.Fz, spin, slip.pressure) == pytest.approx(row["Re"], abs=1e-6)
            if c.version == 62 and slip.gamma:
                continue  # there rho has the camber terms in it, so it does not give the radius
            radius, last = free_radius(c, spin) - row["rho"], Vec3(row["Fx"], row["Fy"], slip.Fz)
            assert elastic_load(c, radius, spin, slip.gamma, slip.pressure, last)[0] == pytest.approx(slip.Fz, rel=1e-3)


@pytest.mark.parametrize(("kappa", "Fx"), [(-0.1, -4126.13), (-0.2, -3978.80), (-0.9, -3014.73)])
def test_shipped_tire_gives_mfeval_values_for_the_book_tire(kappa, Fx):
    assert at(kappa=kappa, gamma=-0.05).force.x == pytest.approx(Fx, abs=0.01)


def test_iso_signs():
    assert at(kappa=0.05).force.x > 0
    assert at(alpha=0.03).force.y < 0 < at(alpha=0.03).moment.z
    assert at(gamma=0.05).force.y < at().force.y
    assert at().moment.y < 0


def test_a_locked_wheel_has_almost_no_side_force():
    assert abs(at(kappa=-1.0, alpha=0.1).force.y) < 0.1 * abs(at(alpha=0.1).force.y)


def test_friction_scales_the_peak_and_leaves_the_stiffness():
    def peak(mu):
        return min(at(kappa=kappa, mu_x=mu).force.x for kappa in np.linspace(-0.3, 0, 600))

    assert peak(0.5) == pytest.approx(0.5 * peak(1.0), rel=1e-3)
    assert at(mu_x=0.5).x.slope == pytest.approx(at().x.slope, rel=1e-3)


@given(st.floats(0, 9000), st.floats(-1, 1), st.floats(-1.5, 1.5))
def test_no_force_exceeds_the_files_friction(Fz, kappa, alpha):
    """PDX1 - PDX2 = 1.125 is the largest friction coefficient at any load; the shifts add under 5 %."""
    Fx, Fy, _ = at(Fz, kappa, alpha).force
    assert max(abs(Fx), abs(Fy)) <= 1.18 * Fz


@given(st.floats(1000, 8000), st.floats(0.01, 0.9), st.sampled_from([-1, 1]))
def test_slopes_match_finite_differences(Fz, size, sign):
    slip, h = sign * size, 1e-6
    by_kappa = (at(Fz, kappa=slip + h).force.x - at(Fz, kappa=slip - h).force.x) / (2 * h)
    by_alpha = (at(Fz, alpha=slip + h).force.y - at(Fz, alpha=slip - h).force.y) / (2 * h)
    assert at(Fz, kappa=slip).x.slope == pytest.approx(by_kappa, abs=0.01)
    assert at(Fz, alpha=slip).y.slope == pytest.approx(by_alpha, abs=0.01)
