"""What the study body_stiffness rests on: the frames, the seat's bands, and a report with several baselines."""

import json

import numpy as np
import pytest
from scipy.sparse.linalg import spsolve

from fmu_components.core.errors import InputError
from fmu_components.reading.shipped import BODY
from fmu_components.structure.frame_reduction import matrices_of
from fmu_components.structure.source import read_source
from orchestrator.evaluation.ride import ride_metrics
from orchestrator.scenario.loading import load_scenario
from orchestrator.studies.case import CaseResult
from orchestrator.studies.design import design_of
from orchestrator.studies.digest import side_by_side
from orchestrator.studies.findings import Findings
from orchestrator.studies.report import write_report
from orchestrator.studies.schema import load_study
from orchestrator.studies.spectra import spectrum_figures


def rear_stiffness(name, axis):
    """With the front suspension's six nodes pinned, and a force shared by the rear subframe's four."""
    frame = read_source(BODY.find(name)).frame

    def coordinates(*nodes):
        return 6 * np.array([frame.names.index(side + node) for node in nodes for side in ("", "right.")])

    K = matrices_of(frame).stiffness
    force = np.zeros(K.shape[0])
    force[coordinates("heel", "rear_rail") + axis] = 0.25
    free = np.delete(
        np.arange(len(force)), (coordinates("front_rail", "toe_board", "tower")[:, None] + range(3)).ravel()
    )
    return 1.0 / (force[free] @ spsolve(K[free][:, free], force[free]))


def test_without_its_braces_the_frame_is_about_a_fifth_softer():
    kept = [rear_stiffness("sedan_frame_unbraced", axis) / rear_stiffness("sedan_frame", axis) for axis in (0, 1)]
    assert kept == pytest.approx([0.8, 0.8], abs=0.06)


@pytest.mark.parametrize(("frame", "scenario"), [("sedan_frame_unbraced", "step_steer"), ("tube_frame", "kerb_drop")])
def test_a_frame_has_the_mass_properties_of_its_vehicles_body(frame, scenario):
    mass, centre, inertia = read_source(BODY.find(frame)).properties
    body = load_scenario(scenario).spec.vehicle.bodies["body"]
    assert (mass, *np.diag(inertia)) == pytest.approx((body.mass, *body.inertia), rel=2e-3)
    assert centre == pytest.approx(body.centre, abs=1e-3)
    assert -inertia[0, 2] == pytest.approx(body.products[1], abs=0.1)


def bands(values, time):
    seat = {f"chassis.seat_acceleration.{axis}": values for axis in "xyz"}
    return ride_metrics(seat | {"time": time})["third_octaves"]["z"]


def test_a_sine_falls_in_its_third_octave_with_its_rms():
    time = np.arange(9001) * 1e-3
    found = bands(2.0 * np.sin(2 * np.pi * 5.1 * time) + 0.1 * np.sin(2 * np.pi * 33.0 * time), time)
    assert (found.pop("5"), found.pop("31.5")) == pytest.approx((2.0 / np.sqrt(2), 0.1 / np.sqrt(2)), rel=1e-3)
    assert len(found) == 18
    assert max(found.values()) < 0.03 * np.sqrt(2)  # the Hann window's side lobes are 31 dB down


def test_bands_beyond_half_the_sampling_rate_are_left_out():
    time = np.arange(901) * 1e-2
    assert list(bands(np.sin(30.0 * time), time))[-1] == "40"


def findings(folder, text, metrics):
    (path := folder / "study.yaml").write_text(f"scenario: ride\n{text}\n")
    design = design_of(load_study(str(path))[1])
    return Findings(
        design, [CaseResult("completed", metrics=metrics(row)) for row in design.rows], ["ride", "step_steer"]
    )


def test_each_variant_is_compared_with_the_last_baseline_before_it(tmp_path):
    metrics = {
        "a": {"ride.total": 2.0, "ride.third_octaves.z.31.5": 1.0},
        "<b>": {"ride.total": 3.0, "ride.third_octaves.z.31.5": 0.1},
        "c": {"step_steer.axle_lag": 0.1},
        "d": {"step_steer.axle_lag": 0.09},
    }
    found = findings(tmp_path, "variants: {a: , <b>: , c: {baseline: true}, d: }", lambda row: metrics[row.variant])
    assert [sheet.rows for sheet in side_by_side(found)] == [
        [["ride.total, m/s²", "2", "3", "+1 (+50 %)"]],
        [["step_steer.axle_lag, ms", "100", "90", "-10 (-10 %)"]],
    ]
    assert list(found.notes()) == []
    curves, levels = spectrum_figures(found)
    assert [(each["x"], each["y"]) for each in curves["data"] + levels["data"]] == [
        ([31.5], [y]) for y in (1, 0.1, -20)
    ]
    body = write_report("s", "", found, tmp_path).read_text(encoding="utf-8").partition("<body>")[2]
    assert json.dumps(levels["title"]) in body
    assert "<b>" not in body


def test_a_spectrum_over_several_cases_is_their_root_mean_square(tmp_path):
    found = findings(tmp_path, "grid: {k: [1, 7]}", lambda row: {"ride.third_octaves.x.8": row.levels[0].number})
    assert next(spectrum_figures(found))["data"][0]["y"] == [5.0]


def test_a_baseline_is_true_or_false(tmp_path):
    with pytest.raises(InputError, match=r"study.yaml.*2.*baseline"):
        findings(tmp_path, "variants: {a: , b: {baseline: a}}", dict)
