"""Instances that step at once, one in each lane. The oracle is the same run with each instance stepped alone."""

import platform
from pathlib import Path

import numpy as np
import pytest

import orchestrator
from fmu_components.damper.component import Damper
from fmu_components.export import lanes
from fmu_components.export.platforms import host
from fmu_components.network.program import ADD, Instruction
from orchestrator.master import algorithm
from orchestrator.master.lanes import lane_groups
from orchestrator.master.plan import ScheduledInstance

TIRES = [f"tire.{corner}" for corner in ("fl", "fr", "rl", "rr")]
DETAILED = {
    "components.tire": {"dynamics": "rigid_ring", "contact": "enveloping"},
    "components.damper.model": "network",
    "road.cleats": [{"at": 2, "length": 0.05, "height": 0.015, "y": [0, 3]}],
    "step": 0.0025,  # two of the ring's steps
    "duration": 0.5,
}
needs_lanes = pytest.mark.skipif(
    platform.system() != "Linux" or "avx2" not in Path("/proc/cpuinfo").read_text(), reason="needs AVX2"
)


def instances(count, **changes):
    """Instance n has the outputs 10 n to 10 n + 9. `changes` are those of the third."""
    plain = {"name": "", "folder": Path("tire"), "identifier": "", "guid": "", "outputs": [None] * 10}
    return [ScheduledInstance(**plain | {"first_output": 10 * n} | (changes if n == 2 else {})) for n in range(count)]


def test_groups_are_of_four_but_for_a_last_one_that_is_worth_it():
    assert lane_groups(instances(22), -1)[-2:] == [range(12, 16), range(16, 20)]
    assert lane_groups(instances(7), -1) == [range(4), range(4, 7)]
    assert lane_groups([], -1) == []


@pytest.mark.parametrize(
    ("changes", "first"),
    [
        ({"folder": Path("another")}, 3),
        ({"every": 2}, 3),
        ({"substeps": 2}, 3),
        ({"delay": 1}, 3),
        ({"sources": {None: 9}}, 2),
        ({"program": [Instruction(ADD, 99, 98, 10, 98)]}, 2),
    ],
)
def test_an_instance_that_differs_or_reads_an_earlier_one_does_not_join_it(changes, first):
    assert lane_groups(instances(first + 4, **changes), -1) == [range(first, first + 4)]


def test_no_group_spans_the_live_controls():
    assert lane_groups(instances(6), 1) == [range(2, 6)]


def drive(overrides):
    """With a puncture, a rewind and a new start."""
    with orchestrator.Simulation("two_track", {"duration": 0.2} | overrides) as car:
        car.step(30)
        car["tire.rl.pressure"] = 1.2e5
        saved = car.save()
        car.step(50)
        first_try = car[car.outputs]
        car.restore(saved)
        car.step(50)
        assert np.array_equal(car[car.outputs], first_try)
        car.reset({"tire.fr.friction": 0.5})
        car.step(200)
        result = car.result()
        times = np.array([result.step_times[name] for name in TIRES])
        return first_try, result.to_pandas().to_numpy(), times


@needs_lanes
@pytest.mark.parametrize("overrides", [{}, DETAILED], ids=["tires", "rings and networks"])
def test_lanes_give_the_bits_of_single_steps(overrides, monkeypatch):
    *together, times = drive(overrides)
    monkeypatch.setattr(algorithm, "lane_groups", lambda *_: [])
    *alone, own_times = drive(overrides)
    assert all(map(np.array_equal, together, alone))
    assert (times == times[0]).all()
    assert times.sum() > 0
    assert (own_times != own_times[0]).any()


@needs_lanes
@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ({"road.kerbs": [{"at": 3, "height": 0.3, "y": [-3, 0]}]}, r"tire\.fr failed .* ran into a wall"),
        (
            {"events.a": {"when": "time > 0.05", "set": {"tire.rl.pressure": "time - 1"}}},
            r"tire\.rl failed .* pressure",
        ),
        (
            {"events.a": {"when": "time > 0.05", "set": {"tire.rr.ground.height": "log(-time)"}}},
            r"tire\.rr failed .* nan",
        ),
    ],
    ids=["kernel", "range", "not finite"],
)
def test_a_failure_in_one_lane_reads_as_that_of_a_single_step(overrides, words, monkeypatch):
    def failure():
        with (
            orchestrator.Simulation("two_track", overrides) as car,
            pytest.raises(orchestrator.SimulationError, match=words) as raised,
        ):
            car.step(500)
        return str(raised.value)

    together = failure()
    monkeypatch.setattr(algorithm, "lane_groups", lambda *_: [])
    assert failure() == together


def test_a_step_that_the_vectorizer_refuses_is_linked_as_it_is(monkeypatch):
    def refuse(*_):
        raise lanes.NotVectorizableError("no")

    monkeypatch.setattr(lanes, "lanes_object", refuse)
    files = lanes.lanes_library(Damper).linked_files(host().targets[0])
    assert [file.name for file in files if file.suffix == ".c"] == ["fmi2.c", "locate.c"]
