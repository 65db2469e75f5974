"""What a case takes over from the one before never shows in its result. The oracle shares nothing between cases."""

import numpy as np
import pytest

from orchestrator import InputError, Simulation
from orchestrator.composition.reuse import Reuse
from orchestrator.composition.system import build_system
from orchestrator.master.ring import SharedRing
from orchestrator.studies import stepping
from orchestrator.studies.case import Case
from orchestrator.studies.job import Packer, Unpacker, lay_out

SHORT = ("duration=0.3", "road.roughness.start=0", "driver.pedal=1")
CHANGES = [
    (),
    ("road.roughness.seed=2",),
    ("initial.speed=15",),
    ("components.abs=none",),
    ("components.brakes.parameters.build_up_time=0.3",),
    ("vehicle.rolling_radius=0.33",),
    ("inputs={brakes.wheel.fl.valves.inlet: {replace: 0}}",),
    (),
]
SIGNALS = ["chassis.speed", "tire.fl.force.z", "tire.rr.force.x"]


class Cases:
    """As a parent and its worker handle them."""

    def __init__(self, folder):
        self.folder, self.packer, self.unpacker = folder, Packer(), Unpacker()
        self.reuse, self.stepper = Reuse(folder / "fmus"), stepping.Stepper()

    def system(self, *assignments):
        job = self.packer.pack(Case("abs_braking", (*SHORT, *assignments)))
        self.unpacker.files |= {name: lay_out(self.packer.bundles[name], self.folder / name) for name in job.bundles}
        return build_system(self.unpacker.unpack(job)[0], self.folder, reuse=self.reuse)

    def run(self, system, measure=None):
        return self.stepper.run(system, SharedRing.create(None, system.plan, 100_000), measure, [])


def test_each_case_has_the_bits_of_a_simulation_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(stepping, "_BLOCK_VALUES", 30_000)
    cases, ends = Cases(tmp_path), set()
    for change in CHANGES:
        kept = []
        cases.run(cases.system(*change), lambda signals, _: kept.extend(signals[name] for name in SIGNALS) or {})  # noqa: B023
        with Simulation("abs_braking", [*SHORT, *change]) as car:
            rows = [car[SIGNALS]]
            while not car.finished:
                car.step()
                rows.append(car[SIGNALS])
        assert np.array_equal(np.transpose(kept), rows)
        ends.add(tuple(rows[-1]))
    assert len(ends) == len(set(CHANGES))


def test_another_road_makes_only_the_tires_again_and_unused_fmus_go(tmp_path):
    cases = Cases(tmp_path)
    *_, first, second = (cases.system(f"road.roughness.seed={seed}") for seed in range(1, 5))
    changed = {new.name for old, new in zip(first.instances, second.instances) if new.fmu is not old.fmu}
    assert changed == {"tire.fl", "tire.fr", "tire.rl", "tire.rr"}
    assert second.wiring is first.wiring and second.scenario.spec.vehicle is first.scenario.spec.vehicle
    in_use = {instance.fmu.folder for instance in (*first.instances, *second.instances)}
    assert set((tmp_path / "fmus").iterdir()) == in_use


def test_too_many_signals_end_a_case(tmp_path, monkeypatch):
    monkeypatch.setattr(stepping, "MAX_SIGNAL_BYTES", 200_000)
    cases = Cases(tmp_path)
    result = cases.run(cases.system())
    assert result.status == "failed" and "shorten `duration`" in result.message


def test_a_remembered_vehicle_follows_its_parameters_and_keeps_its_mistakes():
    def key(packer, radius, *more):
        return packer.pack(Case("abs_dry", ("vehicle.rolling_radius=radius", f"parameters.radius={radius}", *more))).key

    packer = Packer()
    assert [key(packer, radius) for radius in (0.3, 0.32, 0.3)] == [key(Packer(), each) for each in (0.3, 0.32, 0.3)]
    packer = Packer()
    for seed in (1, 2):
        key(packer, 0.3, "vehicle.axles.nonesuch=none", f"road.roughness={{class: B, seed: {seed}}}")
    with pytest.raises(InputError, match="no inherited 'nonesuch'"):
        packer.tally.refuse_mistakes()


@pytest.mark.parametrize("key", ["components.damper.file", "vehicle.damper"])
def test_a_table_from_a_file_follows_the_parameters_of_each_case(tmp_path, key):
    def job(packer, scale, *more):
        used = "initial.x=0*scale", f"parameters.scale={scale}", f"{key}={damper}"
        return packer.pack(Case("abs_dry", (*used, *more)))

    (tmp_path / "curve.csv").write_text("speed [m/s],force [N]\n-1,-1000\n0,0\n1,2000\n")
    (damper := tmp_path / "damper.yaml").write_text("curve: {file: curve.csv, column: force, gain: scale}\n")
    packer, scales = Packer(), (1, 3, 1)
    jobs, alone = [job(packer, scale) for scale in scales], [job(Packer(), scale) for scale in scales]
    assert [(each.key, each.bundles) for each in jobs] == [(each.key, each.bundles) for each in alone]
    assert jobs[0].bundles != jobs[1].bundles
    with pytest.raises(InputError, match="two vehicles"):
        job(packer, 1, "others.second={initial: {y: 5}, parameters: {scale: 2}}")
