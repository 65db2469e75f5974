"""A step in lanes. The oracle is the scalar kernel, bit for bit, and SideBySide.step asserts that."""

from pathlib import Path

import numpy as np
import pytest
from side_by_side import SideBySide

from fmu_components.core.scripts import load_script
from fmu_components.export.native import component_kernels
from fmu_components.export.platforms import host
from fmu_components.export.vectorizer import RAISED, NotVectorizableError, lanes_object
from orchestrator.composition.components import prepare_parts
from orchestrator.scenario.loading import load_scenario

TARGET = host().targets[0]


@pytest.fixture(scope="module")
def awkward():
    return load_script(Path(__file__).with_name("awkward_kernels.py")).module


def source_of(kind, scenario, *settings):
    return next(part.source for part in prepare_parts(load_scenario(scenario, settings)) if part.kind == kind)


def some_lanes(rng):
    return 15 if rng.random() < 0.7 else int(rng.integers(16))


@pytest.mark.parametrize("cpu", TARGET.cpus)
def test_lanes_that_part_in_every_way_get_the_scalar_bits(awkward, cpu):
    rng, statuses = np.random.default_rng(1), set()
    for _ in range(12):
        rows = [
            awkward.Row(limit=rng.uniform(-2, 6), values=rng.uniform(-6, 6, rng.integers(5)).tolist())
            for _ in range(rng.integers(6))
        ]
        particles = [awkward.Particle(position=rng.normal()) for _ in range(rng.integers(7))]
        component = awkward.Awkward(history=[0.0] * 7, particles=particles)
        four = SideBySide(component, awkward.AwkwardData(rows=rows, weights=rng.normal(size=10).tolist()), cpu)
        for _ in range(60):
            four["x"] = rng.uniform(-11, 11, 4) * rng.choice([1.0, 1e15], 4, p=[0.9, 0.1])
            four["y"] = rng.uniform(-6, 6, 4)
            statuses.update(four.step(rng.random(), some_lanes(rng)))
    assert statuses == {0, awkward.TOO_LARGE, RAISED}


def test_a_kernel_that_hands_its_state_to_c_is_refused_with_the_cause(awkward):
    with pytest.raises(NotVectorizableError, match="uses the external function write_down, which cannot run in SIMD"):
        lanes_object(component_kernels(awkward.Talkative), TARGET, TARGET.cpus[-1])


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        ("abs_braking", ()),
        ("abs_cleat", ()),
        pytest.param("abs_braking_full", (), marks=pytest.mark.long),
        pytest.param("abs_rough", (), marks=pytest.mark.long),
        pytest.param("abs_gravel", (), marks=pytest.mark.long),
        pytest.param("mu_split", (), marks=pytest.mark.long),
        pytest.param("kerb_drop", (), marks=pytest.mark.long),
        pytest.param("test_track", (), marks=pytest.mark.long),
    ],
)
def test_four_tires_that_roll_slide_stand_and_fly_get_the_scalar_bits(scenario, settings):
    tire, rng, loads = source_of("tire", scenario, *settings), np.random.default_rng(2), []
    four = SideBySide(tire.component, tire.data, TARGET.cpus[-1])
    rest, four["side"] = four["hub.position.z"], [1, -1, 1, -1]
    for _ in range(40):
        speed = rng.uniform(-10, 30, 4) * (rng.random(4) < 0.8)
        four["hub.position.x"], four["hub.position.y"] = rng.uniform(0, 60, 4), rng.uniform(-1, 1, 4)
        four["hub.velocity.x"], four["hub.velocity.y"] = speed, rng.normal(0, 0.1, 4) * speed
        four["hub.spin"] = speed / rest * rng.choice([0.0, 0.9, 1.0, 1.1], 4)
        four.initialize()
        lift = rng.uniform(-0.01, 0.03, 4)
        for _ in range(10):
            four["hub.position.x"] += 0.001 * speed
            four["hub.position.z"] = rest + four["road_height"] + lift
            four.step(0.001, some_lanes(rng))
            loads += four["force.z"].tolist()
    assert min(loads) < 100 and max(loads) > 3000


def test_four_damper_networks_get_the_scalar_bits():
    damper, rng = source_of("damper", "abs_braking_full"), np.random.default_rng(3)
    four, forces = SideBySide(damper.component, damper.data, TARGET.cpus[-1]), []
    four.initialize()
    for _ in range(500):
        four["stroke.rate"] = rng.normal(0, 0.5, 4) * (rng.random(4) < 0.8)
        four["stroke.extension"] += 0.001 * four["stroke.rate"]
        four.step(rng.choice([0.0002, 0.001, 0.004]), some_lanes(rng))
        forces += four["oil_force"].tolist()
    assert min(forces) < -300 and max(forces) > 300
