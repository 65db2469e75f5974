"""Whatever a .tir file gives either acts or is named in a note. The oracles are its equations, worked here."""

import math
import re

import numpy as np
import pytest
from rigs import CRUISE, simulate, written

from fmu_components.core.errors import InputError
from fmu_components.core.vectors import ZERO
from fmu_components.reading.shipped import TIRE
from fmu_components.tire.carcass import elastic_load
from fmu_components.tire.magic_formula import Scaling, Slip, forces
from fmu_components.tire.tir import read_tir

BARE = {
    **{"PROPERTY_FILE_FORMAT": "'PAC2002'", "TYRESIDE": "'LEFT'", "FNOMIN": 4000, "UNLOADED_RADIUS": 0.3},
    **{"VERTICAL_STIFFNESS": 2e5, "IP": 2e5, "IP_NOM": 2e5, "QSY1": 0.01, "PCX1": 1.6, "PDX1": 1, "PKX1": 20},
    **{"PCY1": 1.3, "PDY1": 1, "PKY1": -15, "PKY2": 1.5, "QBZ1": 10, "QCZ1": 1.1, "QDZ1": 0.1},
}
LOAD_CURVE = "[DEFLECTION_LOAD_CURVE]\n{pen fz}\n0 0\n0.01 1000 $ soft at first\n0.03\t7000\n"
BOTTOMING_CURVE = "[BOTTOMING_CURVE]\n{pen fz}\n0 0\n0.08 0\n0.1 40000\n"


@pytest.fixture
def read(tmp_path):
    def made(more="", **keys):
        text = "".join(f"{key} = {value}\n" for key, value in (BARE | keys).items())
        return read_tir(written(tmp_path, f"[MODEL]\n{text}{more}", "tire.tir"))

    return made


def at(c, Fz=4000.0, alpha=0.0, gamma=0.0, pressure=2e5):
    return forces(c, Slip(Fz, 0.0, alpha, gamma, 16.7, pressure), Scaling())


def vertical(c, deflection, gamma=0.0):
    return elastic_load(c, 0.3 - deflection, 0.0, gamma, 2e5, ZERO)


@pytest.mark.parametrize("LFZO", [1.0, 0.58, 1.3])
def test_the_scale_on_the_nominal_load_cancels_in_the_trail(read, LFZO):
    result = at(read(LFZO=LFZO)[0], 3000.0, alpha=0.03)
    trail = 0.3 * 0.1 * 3000 / 4000 * math.cos(1.1 * math.atan(10 * 0.03)) * math.cos(0.03)
    assert result.moment.z == pytest.approx(-trail * result.force.y)


def test_pac2002_has_the_higher_terms_of_both_moments(read):
    overturning = dict(zip((f"QSX{n}" for n in range(4, 12)), (0.5, 1.1, 2.0, 0.3, -0.2, 0.6, 0.4, 3.0)))
    c, _ = read(QSY5=0.2, QSY6=0.1, QSY7=-0.1, QSY8=-0.4, **overturning)
    (_, Fy, _), (Mx, My, _), *_ = at(c, 6000.0, 0.05, 0.1, 2.4e5)
    by_load = 0.5 * math.cos(1.1 * math.atan(3.0**2)) * math.sin(0.3 * 0.1 - 0.2 * math.atan(0.6 * Fy / 4000))
    assert Mx == pytest.approx(0.3 * 6000 * (by_load + 0.4 * math.atan(4.5) * 0.1))
    assert My == pytest.approx(-0.3 * 6000 * (0.01 + (0.2 + 0.1 * 1.5) * 0.1**2) * 1.5**-0.1 * 1.2**-0.4)


def test_lip_scales_the_nominal_pressure(read):
    stiffness = at(read(LIP=0.8, PPX1=-0.4)[0]).x.K
    assert stiffness == pytest.approx(20 * 4000 * (1 - 0.4 * 0.25))


@pytest.mark.parametrize("key", ["LKG", "LKYG"])
def test_lkg_scales_the_side_force_from_camber(read, key):
    plain, scaled = (at(read(PHY3=0.03, PVY3=-0.3, **{key: factor})[0], gamma=0.02).force.y for factor in (1, 1.5))
    assert scaled == pytest.approx(1.5 * plain, rel=1e-4)
    assert plain < -50


def test_qfz3_stiffens_a_leaning_tire(read):
    assert vertical(read(QFZ3=50)[0], 0.03, 0.1)[0] == pytest.approx(2e5 * 0.03 + 4000 * 50 * 0.1**2 * 0.1)


def test_a_negative_rolling_resistance_does_not_drive(read):
    c, notes = read(QSY1=-0.01)
    assert at(c).moment.y == pytest.approx(-12)
    assert "the sign of My is turned" in " ".join(notes)


IN_MM = "[UNITS]\nLENGTH = 'mm'\nPRESSURE = 'Pa'\n[DEFLECTION_LOAD_CURVE]\n{fz pen}\n1000 10\n7000 30\n"


@pytest.mark.parametrize(("text", "keys"), [(LOAD_CURVE, {}), (IN_MM, {"UNLOADED_RADIUS": 300})], ids=["m", "mm"])
def test_the_load_curve_is_the_vertical_spring(read, text, keys):
    c, _ = read(text, **keys)
    expected = [(-500, 1e5), (500, 1e5), (4000, 3e5), (13000, 3e5)]
    assert np.array([vertical(c, each) for each in (-0.005, 0.005, 0.02, 0.05)]) == pytest.approx(np.array(expected))


def test_the_bottoming_curve_adds_to_it(read):
    c, notes = read(BOTTOMING_CURVE, BOTTOM_STIFF=1e6, RIM_RADIUS=0.25)
    expected = [(14000, 2e5), (38000, 2.2e6), (82000, 2.2e6)]
    assert np.array([vertical(c, each) for each in (0.07, 0.09, 0.11)]) == pytest.approx(np.array(expected))
    assert notes[-1] == "tire.tir: not used: BOTTOM_STIFF"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.03\t7000", "0.03 900", r"tire.tir:24: .* rise from row to row"),
        ("0.03\t7000", "0.03", "tire.tir:24: .* two numbers"),
        ("0.03\t7000", "o.03 7000", "tire.tir:24: .*'o.03' is not a number"),
        ("0.03\t7000", "30 7000", r"tire.tir:24: .* check \[UNITS\]"),
        ("000", "", r"FNOMIN deflects the tire by .* check \[UNITS\]"),
    ],
)
def test_a_bad_curve_is_refused(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(LOAD_CURVE.replace(old, new))


@pytest.mark.parametrize(
    ("keys", "more", "unused"),
    [
        ({"PROPERTY_FILE_FORMAT": "'USER'", "FITTYP": 6, "QSX4": 1, "LKG": 2, "PPX1": 0.1}, "", "QSX4, LKG, PPX1"),
        ({"FITTYP": 61, "PHY3": 0.1, "LGAY": 1, "Q_CAM1": 3, "LIP": 0.9}, "", "PHY3, Q_CAM1, LIP"),
        ({"PDX9": 0.1, "PDX8": 0}, "[SCALING_COEFFICIENTS]\nLGYR = 1\nLMP = 0\nLMUV = 1\n", "PDX9, LMP, LMUV"),
        ({"PTX1": 2, "PTY1": 2, "PTY2": 2, "LATERAL_STIFFNESS": 1e5}, "[SHAPE]\n1 0\n", "LATERAL_STIFFNESS, [SHAPE]"),
    ],
)
def test_a_note_names_what_does_not_act(read, keys, more, unused):
    assert read(more, **keys)[1][-1] == f"tire.tir: not used: {unused}"


def test_a_car_stands_on_the_files_curve_and_the_run_names_the_rest(tmp_path):
    text = re.sub(r"(?m)^Q_(V|FC).*$", "", TIRE.find("205_60R15").read_text()) + "QTZ1 = 0.2\n" + LOAD_CURVE * 2
    run = simulate(CRUISE | {"duration": 0.1, "components.tire.file": str(written(tmp_path, text, "curve.tir"))})
    assert run["tire.fl.force.z"] == pytest.approx(1000 + 3e5 * (run["tire.fl.deflection"] - 0.01), rel=1e-3)
    notes = " ".join(run.summary["notes"])
    assert "QTZ1" in notes
    assert "the first one holds" in notes
