"""The table tire: its file, its steady forces, and the FMU on a rig."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fmu_components.core.errors import InputError
from fmu_components.reading.shipped import TIRE
from fmu_components.road.surface import Road
from fmu_components.tire.files import read_tire, tire_size
from fmu_components.tire.magic_formula import Scaling, Slip
from fmu_components.tire.prepare import prepare_tire
from fmu_components.tire.table_file import TABLE_TIRE
from fmu_components.tire.tables import steady_forces

SMALL = {
    "radius": 0.3,
    "pressure": "2 bar",
    "nominal_load": 4000,
    "vertical_rate": 2e5,
    "rolling_resistance": 0.01,
    "relaxation": {"longitudinal": 0.2, "lateral": 0.5},
    "fx": {"columns": [2000, 4000], "values": [[0.04, 1600, 3000], [0.12, 2200, 4000], [1, 1700, 3100]]},
    "fy": {"columns": [2000, 4000], "values": [[0, 0, 0], [0.05, -1500, -2500], [0.2, -2000, -3600]]},
    "mz": {"columns": [2000, 4000], "values": [[0.05, 20, 60], [0.2, -2, 5]]},
    "mx": [[0, 0], [0.2, -70]],
    "cambers": [{"inclination": 0.1, "fy": [[-0.2, 3400], [-0.05, 2300], [0.05, -2700], [0.2, -3700]]}],
}
TRUCK = TABLE_TIRE.find("315_80R22_5_table")


def file_with(folder, **changes):
    (path := folder / "tire.yaml").write_text(json.dumps(SMALL | changes, indent=1))
    return path


def law(path):
    c, tables, _ = read_tire(path)
    return lambda Fz, kappa=0.0, alpha=0.0, gamma=0.0, **k: steady_forces(
        c, tables, Slip(Fz, kappa, alpha, gamma, 16.7, c.INFLPRES), Scaling(**k)
    )


truck = law(TRUCK)


def test_pure_slip_gives_the_tables_own_points(tmp_path):
    """Oracle: the rows above, their mirror images, and straight lines between them, worked by hand."""
    tire = law(file_with(tmp_path))
    assert [tire(4000, kappa).force.x for kappa in (0.04, -0.12, -1, 3)] == pytest.approx([3000, -4000, -3100, 3100])
    assert [tire(Fz, 0.08).force.x for Fz in (0, 1000, 3000, 8000)] == pytest.approx([0, 950, 2700, 7000])
    assert tire(2000, alpha=-0.05).force == pytest.approx((0, 1500, 2000))
    assert tire(4000, alpha=0.05).moment == pytest.approx((-17.5, -0.01 * 4000 * 0.3, 60))
    leaning = [(0.05, 0.1), (-0.05, 0.1), (0, 0.1), (-0.2, -0.1), (0.05, 0.05), (0.05, 0.3)]
    assert [tire(4000, 0, *each).force.y for each in leaning] == pytest.approx([-2700, 2300, -200, 3700, -2600, -2700])
    assert tire_size(tmp_path / "tire.yaml") == pytest.approx((0.3, 0.3 - 0.02 / 3, 2e5, 4000))


def sampled(folder, name):
    """A Magic Formula tire, and the same as splines in a CSV file."""
    formula, F0 = law(TIRE.find(name)), read_tire(TIRE.find(name))[0].FNOMIN
    lines = ["load,slip_ratio,slip_angle,fx,fy,mx,mz"]
    for Fz in F0 * np.arange(0.4, 1.7, 0.1):
        for slip in np.sinh(np.linspace(-4, 4, 61)) / math.sinh(4):
            along, across = formula(Fz, slip), formula(Fz, alpha=slip)
            lines.append(",".join(map(str, (Fz, slip, slip, along.force.x, across.force.y, *across.moment[::2]))))
    (folder / "rig.csv").write_text("\n".join(lines))
    tables = {key: {"file": "rig.csv", "column": key, "interpolation": "spline"} for key in ("fx", "fy", "mx", "mz")}
    return formula, law(file_with(folder, nominal_load=F0, vertical_rate=50 * F0, cambers=[], **tables)), F0


@pytest.mark.parametrize("name", ["205_60R15", "315_80R22_5"])
def test_tables_sampled_from_the_magic_formula_follow_it(tmp_path, name):
    """Oracle: the formula between the samples. Its combined slip is a fit of its own, so there they are only near."""
    formula, table, F0 = sampled(tmp_path, name)
    pure, moments, combined = [], [], []
    for Fz in (0.55 * F0, 1.03 * F0, 1.45 * F0):
        for slip in np.linspace(-0.3, 0.3, 24):
            ours, theirs = table(Fz, alpha=slip), formula(Fz, alpha=slip)
            pure += [(ours.force.y - theirs.force.y) / Fz, (table(Fz, slip).force.x - formula(Fz, slip).force.x) / Fz]
            moments.append(np.subtract(ours.moment, theirs.moment)[::2] / Fz)
            for kappa in (-1, -0.5, -0.2, -0.1, -0.05, -0.02, 0.05):
                combined.append(math.dist(table(Fz, kappa, slip).force, formula(Fz, kappa, slip).force) / Fz)
    assert np.abs(pure).max() < 0.005
    assert np.abs(moments).max() < 2e-4  # in m
    assert np.mean(combined) < 0.06
    assert max(combined) < 0.15


factors = st.floats(0.1, 1.5)


@given(st.floats(-1.5, 1.5), st.floats(-1.5, 1.5), factors, factors)
def test_the_force_stays_in_the_friction_ellipse_and_opposes_sliding(kappa, alpha, mu_x, mu_y):
    """The half axes are the largest entries of the file's columns for 30 kN."""
    Fx, Fy, _ = truck(30e3, kappa, alpha, mu_x=mu_x, mu_y=mu_y).force
    assert math.hypot(Fx / (mu_x * 24000), Fy / (mu_y * 23400)) <= 1 + 1e-9
    assert min(Fx * kappa, -Fy * alpha) >= 0


def test_small_slips_do_not_interact_and_a_locked_wheel_slides_like_a_block():
    both = truck(30e3, 1e-3, 1e-3).force
    assert both[:2] == pytest.approx((truck(30e3, 1e-3).force.x, truck(30e3, alpha=1e-3).force.y), rel=1e-3)
    Fx, Fy, _ = truck(30e3, -1, 0.2).force
    assert Fy / Fx == pytest.approx(math.tan(0.2))


def test_friction_scales_each_peak_and_keeps_the_slopes():
    slips, wet = np.linspace(0, 0.4, 401), {"mu_x": 0.5, "mu_y": 0.25}
    assert truck(30e3, 1e-4, 1e-4, **wet).force == pytest.approx(truck(30e3, 1e-4, 1e-4).force, rel=1e-3)
    assert max(truck(30e3, slip, **wet).force.x for slip in slips) == pytest.approx(0.5 * 24000, rel=1e-3)
    assert min(truck(30e3, alpha=slip, **wet).force.y for slip in slips) == pytest.approx(-0.25 * 23400, rel=2e-3)


def test_the_fmu_relaxes_over_the_files_length_and_takes_the_friction_factors(rig, tmp_path):
    """Oracle: a first-order lag in distance, towards the table's 50 kN/rad. Then sliding at the table's last rows."""
    prepared = prepare_tire(file_with(tmp_path), Road())
    tire = rig(prepared, hub__velocity__x=10.0, hub__spin=10.0 / (0.3 - 0.02 / 3), damping_time=0)
    tire.step(50, hub__velocity__y=0.01)
    distance = 10.0 * 0.0505  # the input ramps up over the step before
    assert tire["force.y"] == pytest.approx(-50e3 * 0.001 * (1 - math.exp(-distance / 0.5)), rel=0.01)
    tire.step(300, hub__velocity__y=3.0, friction=0.5, scale__lateral_friction=0.8, scale__longitudinal_friction=0.6)
    assert (tire["force.y"], tire["out_of_range"]) == pytest.approx((-0.5 * 0.8 * 3600, 1))
    tire.step(300, hub__velocity__y=0.0, hub__spin=0.0)
    assert tire["force.x"] == pytest.approx(-0.5 * 0.6 * 3100)
    tire.step(hub__position__z=0.285)
    assert tire["out_of_range"] == 0


@pytest.mark.parametrize(("axis", "stiffness"), [("x", 75e3 / 0.2), ("y", 50e3 / 0.5)])
def test_at_rest_it_is_a_spring_of_slip_stiffness_over_relaxation_length(rig, tmp_path, axis, stiffness):
    tire = rig(prepare_tire(file_with(tmp_path), Road()))
    tire.step(10)
    tire.step(100, **{f"hub__velocity__{axis}": 0.01})
    tire.step(2000, **{f"hub__velocity__{axis}": 0.0})
    assert tire[f"force.{axis}"] == pytest.approx(-stiffness * 0.001, rel=0.01)


@pytest.mark.parametrize("path", [TRUCK, TIRE.find("315_80R22_5")], ids=["table", "formula"])
def test_the_damping_at_rest_grows_with_the_tire(path):
    """Half of critical, for 30 kN on a carcass of 1400 N/mm."""
    damping = prepare_tire(path, Road()).component.low_speed_damping
    assert damping == pytest.approx(math.sqrt(1.4e6 * 30e3 / 9.81), rel=0.01)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"fy": [[0.1, 3000], [0.2, 3500]]}, r"tire.yaml:\d+: fy: in ISO axes .* `gain: -1`"),
        ({"mz": [[0.1, -30], [0.2, 0]]}, "mz: in ISO axes"),
        ({"fy": [[2, -2000], [8, -3500]]}, "fy: the slip reaches 8; a bare angle is in rad"),
        ({"fx": [[10, 4000], [100, 3000]]}, "fx: the slip reaches 100"),
        ({"fx": [[0.1, 4], [1, 3]]}, "fx: the peak at 4000 N is 0.001 times the load"),
        ({"fx": {"columns": [2, 4], "values": [[0.1, 2, 4], [1, 2, 3]]}}, "fx: the loads, 2 to 4 N, are far"),
        ({"fx": {"columns": [0, 4e3], "values": [[0.1, 9, 4e3], [1, 0, 3e3]]}}, "without load there is no force"),
        ({"fx": [[0, 50], [1, 3000]]}, "fx: a table for one direction of slip must be 0"),
        ({"fx": 3000}, "fx: needs two rows or more"),
        ({"fx": []}, "fx: is required"),
        ({"cambers": [{"inclination": 0.1, "fy": [[0, -200], [0.2, -3000]]}]}, "give slip angles of both signs"),
        ({"cambers": SMALL["cambers"] * 2}, "already a table fy for this inclination"),
        ({"vertical_rate": 200}, "vertical_rate: the nominal load would deflect the tire by 20 m"),
        ({"rolling_radius": 0.31}, "rolling_radius: must lie between"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        read_tire(file_with(tmp_path, **changes))
