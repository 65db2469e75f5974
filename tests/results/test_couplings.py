"""The energy error of force couplings. The oracle is the energy that a system without losses really gains."""

import numpy as np
import pytest
from rigs import CRUISE, simulate
from strangers import run_text, stranger

BARE_DAMPER = """
from fmu_components import Component, InputPort, Output, Parameter, Stroke, Struct

class Load(Struct):
    force: float = Output(0.0, "N", "Force")

class Bare(Component):
    stiffness: float = Parameter(0.0, "N/m", "Stiffness")
    stroke: Stroke = InputPort()
    load: Load
    start: float

    def step(self, m, dt):
        self.load.force = -self.stiffness * (self.stroke.extension - self.start) - 500.0 * self.stroke.rate
        return 0

    def initialize(self, m):
        self.start = self.stroke.extension
        return 0
"""


def warnings(result):
    return [note for note in result.summary["notes"] if "step is too long" in note]


def oscillator(folder, step, order=("spring", "mass"), rate="", **options):
    stranger(folder / "mass.fmu", "mass", {"force": "N", "x": "m", "v": "m/s"})
    stranger(folder / "spring.fmu", "spring", {"force": "N", "x": "m"})
    slots = {
        "mass": "{fmu: mass.fmu, parameters: {x: 0.1}}",
        "spring": f"{{fmu: spring.fmu, parameters: {{k: 400}}, {rate}}}",
    }
    listed = ", ".join(f"{name}: {slots[name]}" for name in order)
    return run_text(folder, f"duration: 2\nstep: {step}\ncomponents: {{{listed}}}", **options)


@pytest.mark.parametrize(
    ("order", "rate"), [(("spring", "mass"), ""), (("mass", "spring"), ""), (("spring", "mass"), "step: 4 ms")]
)
def test_the_error_between_two_foreign_fmus_is_the_energy_they_gain(tmp_path, order, rate):
    """At the end the two are up to one of the spring's steps apart, which leaves the work of that step open."""
    result = oscillator(tmp_path, "1 ms", order, rate)
    open_work = np.abs(result["spring.force"] * result["mass.v"]).max() * (0.004 if rate else 0.001)
    energy = 0.5 * result["mass.v"] ** 2 + 0.5 * 400 * result["mass.x"] ** 2
    assert result.summary["couplings"]["spring on mass"]["error"] == pytest.approx(
        energy[-1] - energy[0], abs=open_work
    )


def test_the_report_shows_it_and_warns_only_of_a_long_step(tmp_path):
    """A held force is a damping ratio of -w h / 4, so the share is pi w h / 4, plus the work left open at the ends."""
    short, long = oscillator(tmp_path, "1 ms"), oscillator(tmp_path, "10 ms", out=tmp_path / "run")
    assert short.summary["couplings"]["spring on mass"]["worst_share"] == pytest.approx(
        np.pi * 20 * 0.001 / 4, rel=0.25
    )
    assert (warnings(short), len(warnings(long))) == ([], 1)
    page = (tmp_path / "run" / "report.html").read_text()
    assert all(words in page for words in ("<th>spring on mass</th>", warnings(long)[0], "Energy error of each force"))


def test_the_main_scenario_has_nine_couplings_and_no_warning():
    assert (len(simulate().summary["couplings"]), warnings(simulate())) == (9, [])


@pytest.mark.parametrize(("step", "lag"), [("1 ms", 0.001), ("5 ms", 0.003)])
def test_the_chassis_meters_a_bare_spring_force_as_k_lag_v_squared(tmp_path, step, lag):
    """The damping part of the force lags too, which adds c lag (v dv/dt) and so sums to nothing over a cycle."""
    (tmp_path / "bare.py").write_text(BARE_DAMPER)
    slot = {"python": str(tmp_path / "bare.py"), "step": step, "parameters": {"stiffness": 5e4}}
    lift = {"tire.fl.ground.height": "0.01 * (1 - cos(2 * pi * time))"}
    result = simulate(CRUISE | {"duration": 3, "components.damper.fl": slot, "inputs": lift})
    expected = 5e4 * lag * 0.001 * np.sum(result["chassis.damper.fl.stroke.rate"] ** 2)
    assert result.summary["couplings"]["damper.fl"]["error"] == pytest.approx(expected, rel=0.1)


def test_a_tire_stepped_too_seldom_is_warned_of():
    slot = {"python": "simple_tire", "step": "10 ms", "connect": {"load.stiffness.*": "none"}}
    shake = {"tire.*.ground.height": "0.003 * sin(70 * time)"}
    common = CRUISE | {"duration": 2, "inputs": shake}
    assert warnings(simulate(common | {"components.tire.python": "simple_tire"})) == []
    assert len(warnings(simulate(common | {"components.tire": slot}))) == 4


PARKING = {"initial.speed": 0, "driver.steering": [[0.1, 0], [0.8, 8], [1, 8], [1.8, -4]], "duration": 2}
HALF_ROUND = {
    "vehicle": "suv",
    "initial.speed": 6,
    "road.cleats": [{"at": 3, "length": 0.3, "height": 0.15, "shape": "round"}],
    "duration": 1.5,
}
BARE_TIRE = {
    "components.tire": {"python": "simple_tire", "connect": {"load.stiffness.*": "none"}},
    "inputs": {"tire.*.ground.height": "0.003 * sin(70 * time)"},
    "duration": 1.5,
}


@pytest.mark.parametrize(
    ("changes", "step", "is_too_long"),
    [(PARKING, 2.5, False), (HALF_ROUND, 1, False), (BARE_TIRE, 1, True), (BARE_TIRE, 0.25, False)],
    ids=["parking", "half round", "bare tire", "bare tire at a short step"],
)
def test_the_note_comes_only_where_a_shorter_step_changes_the_result(changes, step, is_too_long):
    """Oracle: the run at a quarter of the step. The note stands for a change of about 5 % or more."""
    coarse, fine = (simulate(CRUISE | changes | {"step": f"{each} ms"}) for each in (step, step / 4))
    names = ["chassis.wheel.fl.vertical_load", "chassis.wheel.rl.travel", "chassis.wheel.fl.travel"]
    names += ["chassis.steering.torque"] if changes is PARKING else []
    change = max(abs(coarse[name].std() / fine[name].std() - 1) for name in names)
    assert (bool(warnings(coarse)), change > 0.05) == (is_too_long, is_too_long)
    coarse_share, fine_share = (
        max(each["worst_share"] for each in run.summary["couplings"].values()) for run in (coarse, fine)
    )
    assert fine_share < 0.5 * coarse_share
