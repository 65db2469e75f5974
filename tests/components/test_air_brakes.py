import math

import pytest
from fmpy.validation import validate_fmu
from hypothesis import given
from hypothesis import strategies as st
from rigs import write_fmu

from fmu_components.brakes.air import AirAxle
from fmu_components.brakes.prepare import AirBraked, prepare_air_brakes
from fmu_components.reading.tabulated import Curve

BAR, AIR = 1e5, 101325.0
TORQUE = Curve([(0, 0), (1 * BAR, 1500), (5 * BAR, 10500), (8 * BAR, 15000)])


def prepared():
    near = AirAxle("near", delay=0.03, apply_time=0.08, release_time=0.12)
    far = AirAxle("far", delay=0.15, apply_time=0.2, release_time=0.3)
    return prepare_air_brakes(
        [
            AirBraked(near, ("a", "b"), 0.02, Curve(), Curve()),
            AirBraked(far, ("c", "d"), 0.02, TORQUE, Curve([(20e3, 0.3), (90e3, 1.0)])),
        ]
    )


PREPARED = prepared()
INSTANT = {"treadle_time": 1e-9, "valve_time": 1e-9, "axle.near.apply_time": 1e-9}


def loaded(load):
    return {f"wheel.{c}.vertical_load{end}": x for c in "cd" for end, x in (("", load / 2), ("_connected", 1))}


@pytest.mark.parametrize(("corner", "delay", "rise", "fall"), [("a", 0.03, 0.08, 0.12), ("d", 0.15, 0.2, 0.3)])
def test_each_axle_answers_with_its_delay_and_lags(rig, corner, delay, rise, fall):
    """Oracle: the step response of two lags in series, shifted by the delay. The step of 1 ms is worth 0.5 %."""
    brakes = rig(PREPARED, fill_rate=1e4)
    for pedal, lag in ((1, rise), (0, fall)):
        for count in range(1, 3001):
            brakes.step(pedal=pedal)
            t = max(count / 1000 - delay, 0)
            left = (lag * math.exp(-t / lag) - 0.03 * math.exp(-t / 0.03)) / (lag - 0.03)
            assert brakes[f"wheel.{corner}.pressure"] / (8 * BAR) == pytest.approx(abs(pedal - left), abs=0.005)


def test_a_chamber_fills_holds_and_vents_by_the_flow_law(rig):
    """Oracle: ISO 6358 integrated by hand. Choked filling is a ramp, the rest a sine; choked venting is exponential."""
    brakes = rig(PREPARED, **INSTANT, wheel__a__valves__inlet=0)
    brakes.step(100, pedal=1)
    supply, choked = 8 * BAR + AIR, (0.4 - AIR / (8 * BAR + AIR)) / 4
    brakes.step(50, wheel__a__valves__inlet=1)
    assert brakes["wheel.a.pressure"] == pytest.approx(4 * supply * 0.05)
    brakes.step(150)
    held = supply * (0.4 + 0.6 * math.sin(4 / 0.6 * (0.2 - choked)))
    brakes.step(200, wheel__a__valves__inlet=0)
    assert brakes["wheel.a.pressure"] + AIR == pytest.approx(held, rel=0.002)
    brakes.step(80, wheel__a__valves__outlet=1)
    assert brakes["wheel.a.pressure"] + AIR == pytest.approx(held * math.exp(-10 * 0.08), rel=0.005)
    brakes.step(300)
    assert (brakes["wheel.a.pressure"], brakes["wheel.b.pressure"]) == pytest.approx((0, 8 * BAR))


@pytest.mark.parametrize(
    ("pressure", "linear", "table"),
    [(0.3, 0, 0), (0.9, 1000, 750), (6.4, 12000, 12000), (3.4, 6000, 6000), (7.4, 14000, 13500)],
)
def test_the_torque_starts_at_push_out_and_follows_the_table(rig, pressure, linear, table):
    brakes = rig(PREPARED)
    brakes.step(4000, pedal=pressure / 8)
    assert (brakes["wheel.a.brake_capacity"], brakes["wheel.c.brake_capacity"]) == pytest.approx((linear, table))


@pytest.mark.parametrize(("load", "ratio"), [(10e3, 0.3), (55e3, 0.65), (120e3, 1.0)])
def test_load_sensing_is_right_from_the_start_and_spares_the_push_out(rig, load, ratio):
    brakes = rig(PREPARED, **loaded(load))
    assert brakes["axle.far.ratio"] == pytest.approx(ratio)
    brakes.step(4000, pedal=1)
    assert brakes["wheel.c.pressure"] == pytest.approx((0.4 + 7.6 * ratio) * BAR)
    brakes.step(4000, axle__far__load_sensing=0)
    assert brakes["wheel.c.pressure"] == pytest.approx(8 * BAR)


def test_load_sensing_follows_a_new_load_slowly(rig):
    """Oracle: a lag of 30 s."""
    brakes = rig(PREPARED, **loaded(90e3))
    brakes.step(3000, **loaded(20e3))
    assert brakes["axle.far.ratio"] == pytest.approx(0.3 + 0.7 * math.exp(-0.1), rel=1e-4)


def test_a_failed_brake_empties_and_leaves_the_others(rig):
    brakes = rig(PREPARED, wheel__a__fails_from=1.01)
    brakes.step(1000, pedal=1)
    assert brakes["wheel.a.brake_capacity"] == brakes["wheel.b.brake_capacity"] > 15000
    brakes.step(1000)
    assert (brakes["wheel.a.brake_capacity"], brakes["wheel.b.brake_capacity"]) == pytest.approx((0, 15200))


@pytest.mark.parametrize(("command", "value"), [("pressure", 1.4 * BAR), ("torque", 1500)])
def test_braking_by_wire_passes_by_pedal_and_load_sensing_but_not_the_valves(rig, command, value):
    brakes = rig(PREPARED, **loaded(20e3), **{f"wheel.c.{command}_command_connected": 1})
    brakes.step(4000, pedal=1, **{f"wheel.c.{command}_command": value})
    assert brakes["wheel.c.brake_capacity"] == pytest.approx(1500, rel=1e-5)
    brakes.step(500, wheel__c__valves__inlet=0, wheel__c__valves__outlet=1)
    assert brakes["wheel.c.brake_capacity"] == 0


def test_the_disc_takes_the_brakes_work(rig):
    """Oracle: energy is conserved. Its heat capacity is 6.5 J/K for each N.m/bar."""
    brakes = rig(PREPARED, disc__cooling_time=1e12)
    brakes.step(2000, pedal=0.55)
    brakes.step(1000, wheel__a__hub__spin=40)
    assert brakes["wheel.a.temperature"] - 353.15 == pytest.approx(8000 * 40 / 13000)


def test_the_fmu_is_valid(tmp_path):
    assert validate_fmu(str(write_fmu(PREPARED, tmp_path / "air.fmu"))) == []


@given(st.lists(st.tuples(*[st.floats(-0.5, 1.5)] * 3), min_size=1, max_size=6))
def test_no_commands_take_a_chamber_past_its_sources(commands):
    made = prepared()
    brakes, wheel = made.component, made.component.wheel[0]
    brakes.initialize(made.data)
    for brakes.pedal, wheel.valves.inlet, wheel.valves.outlet in commands:
        for _ in range(15):
            before = wheel.pressure
            brakes.step(made.data, 0.01)
            assert 0 <= wheel.pressure <= max(before, wheel.supply_pressure) <= 8 * BAR
