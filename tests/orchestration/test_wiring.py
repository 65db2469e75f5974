import numpy as np
import pytest

from orchestrator.composition.system import build_system
from orchestrator.evaluation.braking import braking_metrics
from orchestrator.reports.page import thinned
from orchestrator.scenario.loading import load_scenario


@pytest.fixture
def system(tmp_path):
    return build_system(load_scenario("abs_braking"), tmp_path, print)


def test_every_coupling_is_connected_and_the_abs_sees_only_the_sensors(system):
    schedule = system.plan.schedule
    (controller,) = (member for member in schedule.members if member.name == "abs")
    spare = ("supply_pressure", ".ground.", ".external.", "_command", ".aero.wind.")
    assert all(any(word in each.name for word in spare) for each in system.connections.unconnected)
    assert controller.every == 5
    seen = [schedule.bus[place].name for place in controller.sources.values()]
    assert {name for name in seen if not name.startswith("sensors.")} == {
        "brakes.master_pressure",
        "brakes.valve_fault",
    }


def test_metrics_of_a_stop_with_known_answers():
    """From 20 m/s at 8 m/s² after a delay of 0.5 s, heading along +y, with one lock of 0.3 s and one below 15 km/h."""
    time = np.arange(5001) * 0.001
    braking = np.clip(time - 1.5, 0, 2.5)
    distance, speed = 20 * np.minimum(time, 1.5) + 20 * braking - 4 * braking**2, 20 - 8 * braking
    signals = {
        "time": time,
        "driver.pedal": (time > 1.0005) * 1.0,
        "chassis.speed": speed,
        "chassis.distance": distance,
        "chassis.position.x": -0.1 * braking,
        "chassis.position.y": distance,
        "chassis.yaw": np.pi / 2 + 0.01 * braking,
        "tire.a.speed": speed,
        "tire.a.slip_ratio": -1.0 * ((abs(time - 2.0005) < 0.15) | (time > 3.5)),
    }
    expected = {"stopping_distance": 35, "mfdd": 8, "longest_lock": 0.3, "lateral_drift": 0.25, "heading_change": 0.025}
    metrics = braking_metrics(signals, 0.3)
    assert {key: metrics[key] for key in expected} == pytest.approx(expected, rel=0.006)


def test_thinning_a_long_plot_keeps_its_peaks():
    values = np.random.default_rng(0).standard_normal(1_000_003)
    kept = thinned(values)
    assert len(kept) <= 6000
    assert {values.argmin(), values.argmax()} <= set(kept)
