import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from fmu_components.brakes.prepare import prepare_brakes
from fmu_components.core.caliper import pressure_at, volume_at

PREPARED = prepare_brakes({"a": 20e-5})
INSTANT = {"booster_time": 1e-9, "valve_time": 1e-9}
STIFF = {"slack": 0, "build_rate": 900e5, "dump_rate": 1400e5}
NO_SPRING = {"accumulator.empty_pressure": 0, "accumulator.full_pressure": 0}
DUMP = {"wheel__a__valves__inlet": 0, "wheel__a__valves__outlet": 1}


def fluid(pressure):
    """In m³, by the documented curve."""
    return 1.6e-13 * (pressure + 25e5 * pressure / (pressure + 8e5))


def test_the_master_cylinder_lags_the_pedal(rig):
    brakes = rig(PREPARED)
    brakes.step(20, pedal=0.5)
    assert brakes["master_pressure"] == pytest.approx(80e5 * (1 - math.exp(-1)))


def test_a_build_up_time_limits_the_rise_and_not_the_release(rig):
    brakes = rig(PREPARED, build_up_time=0.8)
    brakes.step(200, pedal=1)
    assert brakes["master_pressure"] == pytest.approx(40e5)
    brakes.step(20, pedal=0)
    assert brakes["master_pressure"] == pytest.approx(40e5 * math.exp(-1))


def test_build_hold_and_dump_follow_the_orifice_law(rig):
    """Oracle: with dp/dt = r sqrt(drop / 100 bar), the root of the drop falls at r / (2 sqrt(100 bar)). In bar."""
    brakes = rig(PREPARED, **INSTANT, **STIFF, **NO_SPRING)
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


@pytest.mark.parametrize("steps", [10, 30, 100])
def test_the_caliper_fills_along_its_pressure_volume_curve(rig, steps):
    """Oracle: SciPy's integration of the flow over the curve's slope. The valve takes one step to open."""
    brakes = rig(PREPARED, **INSTANT)
    brakes.step(5, pedal=1, wheel__a__valves__inlet=0)
    start = brakes["wheel.a.pressure"]
    brakes.step(steps, wheel__a__valves__inlet=1)

    def rate(_, p):
        return 1000e5 * ((160e5 - p) / 100e5) ** 0.5 / (1 + 25e5 * 8e5 / (p + 8e5) ** 2)

    expected = solve_ivp(rate, (0, (steps - 0.5) / 1000), [start], rtol=1e-9).y[0, -1]
    assert brakes["wheel.a.pressure"] == pytest.approx(expected, rel=0.005)


@given(st.floats(0, 300e5), st.floats(0, 100e5), st.floats(1e3, 50e5))
def test_pressure_and_volume_are_inverses(pressure, slack, knee):
    assert pressure_at(volume_at(pressure, slack, knee), slack, knee) == pytest.approx(pressure, abs=1e-3)


def test_without_the_pump_a_dump_ends_when_the_accumulator_is_full(rig):
    """Oracle: the fluid is conserved."""
    brakes = rig(PREPARED, pump__fails_from=0, circuit__a__capacity=1e-6)
    brakes.step(600, pedal=1)
    brakes.step(50, wheel__a__valves__inlet=0)
    brakes.step(500, **DUMP)
    assert brakes["circuit.a.stored"] == pytest.approx(1e-6)
    assert fluid(160e5) - fluid(brakes["wheel.a.pressure"]) == pytest.approx(1e-6, rel=1e-3)


def test_the_pump_limits_a_long_dump_to_its_flow_and_stops_afterwards(rig):
    brakes = rig(PREPARED, circuit__a__capacity=1e-7, circuit__a__pump_flow=2e-6)
    brakes.step(600, pedal=1)
    brakes.step(400, **DUMP)
    before = brakes["wheel.a.pressure"]
    brakes.step(500)
    assert fluid(before) - fluid(brakes["wheel.a.pressure"]) == pytest.approx(2e-6 * 0.5, rel=1e-3)
    brakes.step(1500, wheel__a__valves__outlet=0)
    assert (brakes["circuit.a.stored"], brakes["pump.speed"]) == pytest.approx((0, 0), abs=1e-9)


def test_the_disc_stores_the_braking_work_and_cools_by_newtons_law(rig):
    brakes = rig(PREPARED, disc__cooling_time=1e12)
    brakes.step(500, pedal=0.5)
    brakes.step(1000, wheel__a__hub__spin=-50)
    hot = 353.15 + 20 * 79 * 50 / 3600
    assert brakes["wheel.a.temperature"] == pytest.approx(hot)
    brakes.step(500, pedal=0, wheel__a__hub__spin=0)
    brakes.step(2000, disc__cooling_time=10, wheel__a__hub__spin=20)
    assert brakes["wheel.a.temperature"] - 293.15 == pytest.approx((hot - 293.15) * math.exp(-2 * 2 / 10), rel=1e-3)


@pytest.mark.parametrize(("celsius", "share"), [(300, 1), (525, 0.75), (800, 0.5)])
def test_a_hot_brake_fades(rig, celsius, share):
    brakes = rig(PREPARED, disc__start_temperature=celsius + 273.15, disc__cooling_time=1e12)
    brakes.step(500, pedal=0.5)
    assert brakes["wheel.a.brake_capacity"] == pytest.approx(share * 20 * 79)


def test_a_valve_that_disobeys_gets_the_power_cut(rig):
    brakes = rig(PREPARED, wheel__a__stuck__outlet_from=0)
    brakes.step(500, pedal=0.5)
    assert brakes["valve_fault"] == 0
    brakes.step(30, **DUMP)
    brakes.step(300, pedal=1)
    assert (brakes["valve_fault"], brakes["wheel.a.pressure"]) == pytest.approx((1, 160e5), rel=1e-3)


def test_releasing_the_pedal_frees_a_wheel_whose_inlet_is_shut(rig):
    brakes = rig(PREPARED)
    brakes.step(500, pedal=1)
    brakes.step(500, pedal=0, wheel__a__valves__inlet=0)
    assert brakes["wheel.a.brake_capacity"] == 0


@given(st.lists(st.tuples(st.floats(-1, 2), st.floats(-1, 2), st.integers(1, 60)), min_size=1, max_size=12))
def test_no_valve_command_takes_the_pressure_past_the_drivers_or_overfills_the_accumulator(commands):
    brakes = prepare_brakes({"a": 20e-5}).component
    brakes.pedal, wheel, circuit = 0.4, brakes.wheel[0], brakes.circuit[0]
    for wheel.valves.inlet, wheel.valves.outlet, steps in commands:
        for _ in range(steps):
            brakes.step(None, 0.001)
            assert -1e-6 <= wheel.pressure <= brakes.master_pressure + 1e-6
            assert 0 <= circuit.stored <= circuit.capacity * (1 + 1e-9)


@pytest.mark.parametrize(("command", "value"), [("pressure", 41e5), ("torque", 800.0)])
def test_by_wire_the_pressure_builds_as_the_orifice_allows_and_ends_at_the_command(rig, command, value):
    brakes = rig(PREPARED, **STIFF, **{f"wheel.a.{command}_command_connected": 1})
    brakes.step(10, **{f"wheel.a.{command}_command": value})
    assert brakes["wheel.a.pressure"] == pytest.approx((160 - (math.sqrt(160) - 900 / 20 * 0.01) ** 2) * 1e5)
    brakes.step(200)
    assert (brakes["wheel.a.pressure"], brakes["wheel.a.brake_capacity"]) == pytest.approx((41e5, 800))
    brakes.step(100, wheel__a__valves__inlet=0, wheel__a__valves__outlet=1)
    assert brakes["wheel.a.pressure"] < 5e5
    brakes.step(300, pedal=1, **{f"wheel.a.{command}_command": -5.0})
    assert brakes["wheel.a.brake_capacity"] == 0
