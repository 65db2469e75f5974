import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fmu_components.brakes.component import Brakes, Channel
from fmu_components.core.component import Prepared

PREPARED = Prepared(Brakes(wheel=[Channel("a", gain=20e-5)]))
INSTANT = {"booster_time": 1e-9, "valve_time": 1e-9}


def test_the_master_cylinder_lags_the_pedal(rig):
    brakes = rig(PREPARED)
    brakes.step(20, pedal=0.5)
    assert brakes["master_pressure"] == pytest.approx(80e5 * (1 - math.exp(-1)))


def test_build_hold_and_dump_follow_the_orifice_law(rig):
    """Oracle: with dp/dt = r sqrt(drop / 100 bar), the root of the drop falls at r / (2 sqrt(100 bar)). In bar."""
    brakes = rig(PREPARED, **INSTANT)
    brakes.step(5, pedal=1, wheel__a__valves__inlet=0)
    before = brakes["wheel.a.pressure"] / 1e5
    brakes.step(100, wheel__a__valves__inlet=1)
    brakes.step(300, wheel__a__valves__inlet=0)
    held = 160 - (math.sqrt(160 - before) - 900 / 20 * 0.1) ** 2
    assert brakes["wheel.a.pressure"] == pytest.approx(held * 1e5)
    assert brakes["wheel.a.brake_capacity"] == pytest.approx(20 * (held - 1))
    brakes.step(50, wheel__a__valves__outlet=1)
    brakes.step(5, wheel__a__valves__outlet=0)
    assert brakes["wheel.a.pressure"] == pytest.approx((math.sqrt(held) - 1400 / 20 * 0.05) ** 2 * 1e5)


def test_releasing_the_pedal_frees_a_wheel_whose_inlet_is_shut(rig):
    brakes = rig(PREPARED)
    brakes.step(500, pedal=1)
    brakes.step(500, pedal=0, wheel__a__valves__inlet=0)
    assert brakes["wheel.a.brake_capacity"] == 0


@given(st.lists(st.tuples(st.floats(-1, 2), st.floats(-1, 2), st.integers(1, 60)), min_size=1, max_size=12))
def test_no_valve_command_takes_the_pressure_past_the_drivers(commands):
    brakes = Brakes(wheel=[wheel := Channel()], pedal=0.4)
    for wheel.valves.inlet, wheel.valves.outlet, steps in commands:
        for _ in range(steps):
            brakes.step(None, 0.001)
            assert -1e-6 <= wheel.pressure <= brakes.master_pressure + 1e-6


@pytest.mark.parametrize(("command", "value"), [("pressure", 41e5), ("torque", 800.0)])
def test_by_wire_the_pressure_builds_as_the_orifice_allows_and_ends_at_the_command(rig, command, value):
    brakes = rig(PREPARED, **{f"wheel.a.{command}_command_connected": 1})
    brakes.step(10, **{f"wheel.a.{command}_command": value})
    assert brakes["wheel.a.pressure"] == pytest.approx((160 - (math.sqrt(160) - 900 / 20 * 0.01) ** 2) * 1e5)
    brakes.step(200, wheel__a__valves__outlet=1)
    assert (brakes["wheel.a.pressure"], brakes["wheel.a.brake_capacity"]) == pytest.approx((41e5, 800))
    brakes.step(300, pedal=1, **{f"wheel.a.{command}_command": -5.0})
    assert brakes["wheel.a.brake_capacity"] == 0
