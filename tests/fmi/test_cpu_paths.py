"""How compiled kernels differ from their Python source: their trigonometry, and the tuned and baseline paths."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rigs import jounce, simulate

import orchestrator
from fmu_components.export.elementary import STAND_INS
from fmu_components.export.platforms import BASELINE, PLATFORMS, host, this_machine

EDGES = [k * math.pi / 4 for k in range(-8, 9)] + [0.8, 0.38, math.tan(math.pi / 8), math.tan(3 * math.pi / 8), 1e-300]
ARGUMENTS = st.floats(-7, 7) | st.floats(-1e9, 1e9) | st.sampled_from(EDGES)


@pytest.mark.parametrize("function", STAND_INS, ids=lambda function: function.__name__)
@settings(max_examples=300)
@given(x=ARGUMENTS, other=ARGUMENTS)
def test_the_stand_ins_agree_with_the_c_library(function, x, other):
    arguments = (x, other) if function is math.atan2 else (math.sin(x),) if function is math.asin else (x,)
    exact = function(*arguments)
    assert abs(STAND_INS[function](*arguments) - exact) <= 4 * math.ulp(exact)


@pytest.mark.parametrize("function", STAND_INS, ids=lambda function: function.__name__)
def test_they_pass_a_nan_on(function):
    assert math.isnan(STAND_INS[function](*[math.nan] * (2 if function is math.atan2 else 1)))


def test_the_baseline_path_gives_the_same_stop_bit_for_bit(tmp_path, monkeypatch):
    monkeypatch.setenv("JOUNCE_BASELINE", "1")
    done = jounce("run", "abs_braking", "--out", tmp_path / "run")
    monkeypatch.delenv("JOUNCE_BASELINE")
    assert done.returncode == 0, done.stderr
    baseline, usual = orchestrator.load(tmp_path / "run"), simulate()
    assert [name for name in usual.signals if not np.array_equal(baseline[name], usual[name])] == []


def test_a_run_that_asks_for_the_baseline_gets_binaries_that_have_it_as_exports_do(monkeypatch):
    monkeypatch.setenv("JOUNCE_BASELINE", "1")
    for platform in this_machine(), host(), *PLATFORMS.values():
        assert all(BASELINE in target.cpus for target in platform.targets)
