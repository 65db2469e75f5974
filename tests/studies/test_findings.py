"""The statistics and the outputs of a study, on made-up results whose answers are known."""

import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from orchestrator.studies.case import CaseResult
from orchestrator.studies.design import design_of
from orchestrator.studies.findings import Findings, Group
from orchestrator.studies.outputs import write_summary, write_table
from orchestrator.studies.report import write_report
from orchestrator.studies.schema import load_study
from orchestrator.studies.statistics import effects, spread


def findings(folder, text, result):
    (path := folder / "study.yaml").write_text(f"scenario: abs_braking\n{text}\n")
    design = design_of(load_study(str(path))[1])
    return Findings(design, [result(row, *row.levels) for row in design.rows], [])


def stop(distance):
    return CaseResult("completed", metrics={"stopping_distance": distance})


@given(st.integers(0, 1000), st.integers(4, 60))
def test_intervals_are_those_of_scipy(seed, count):
    """Oracle: scipy's one-sample t test, and its regression line for a factor of two levels."""
    values, levels = np.random.default_rng(seed).normal(size=count), 3.0 * (np.arange(count) % 2)
    found = spread(list(values))
    interval = stats.ttest_1samp(values, 0.0).confidence_interval()
    assert (found.mean - found.margin, found.mean + found.margin) == pytest.approx(tuple(interval))
    line, (fitted, _) = stats.linregress(levels, values), effects({"x": list(levels)}, values)
    assert fitted["x"] == pytest.approx((line.rvalue**2, line.slope, stats.t.ppf(0.975, count - 2) * line.stderr))


def test_shares_of_variance_are_those_of_an_additive_function(tmp_path):
    """Oracle: over this grid 2 a, (b - 2)² and a step of 3 have the variances 8/3, 2/9 and 9/4."""
    found = findings(
        tmp_path,
        "grid: {a: [1, 2, 3], b: [1, 2, 3], c: [p, q]}",
        lambda _, a, b, c: stop(2.0 * a.number + (b.number - 2.0) ** 2 + 3.0 * (c.label == "q")),
    ).metrics["stopping_distance"]
    fitted, left = found.effects[""]
    variances = np.array([8 / 3, 2 / 9, 9 / 4])
    assert [fitted[key].share for key in "abc"] == pytest.approx(variances / variances.sum())
    assert (fitted["a"].slope, fitted["b"].slope, left) == pytest.approx((2.0, 0.0, 0.0), abs=1e-12)
    assert found.spreads[Group("", "")].margin is None  # a grid is no random sample


def test_too_few_cases_give_no_sensitivities():
    assert effects({"a": [1.0, 2.0, 4.0], "b": [3.0, 1.0, 2.0]}, np.array([1.0, 5.0, 2.0])) is None


def test_differences_are_paired_by_point_within_each_condition(tmp_path):
    def result(row, speed, seed):
        if row.variant == "old" and seed.number == 2:
            return CaseResult("failed", "it broke")
        return stop(100.0 * seed.number - (row.variant == "new") * speed.number)

    found = findings(tmp_path, "variants: {old: , new: }\ngrid: {v: [1, 5], road.seed: {from: 1, to: 4}}", result)
    paired = {group: each[:4] for group, each in found.metrics["stopping_distance"].paired.items()}
    assert paired == {Group("new", "1"): (3, -1.0, 0.0, 0.0), Group("new", "5"): (3, -5.0, 0.0, 0.0)}
    assert "2 of 16 cases have no stopping_distance, and its statistics leave them out" in found.notes()


def test_the_table_is_in_si_and_users_text_stays_text(tmp_path):
    found = findings(
        tmp_path,
        "variants: {'=1+1': , '<img src=x>': }\ngrid: {initial.speed: [36 km/h, 20 m/s], k: ['@a', '</script>']}",
        lambda row, speed, _: stop(-speed.number) if row.point else CaseResult("failed", "-<i>"),
    )
    write_table(found, tmp_path)
    write_summary("s", "", found, tmp_path)
    with (tmp_path / "cases.csv").open(encoding="utf-8-sig", newline="") as file:
        first, *_, last = csv.DictReader(file)
    assert [first[key] for key in ("variant", "k", "message", "initial.speed [m/s]")] == ["'=1+1", "'@a", "'-<i>", "10"]
    assert (last["initial.speed [m/s]"], last["stopping_distance [m]"]) == ("20", "-72.0")
    assert json.loads((tmp_path / "summary.json").read_text())["statuses"] == {"failed": 2, "completed": 6}
    body = write_report("s", "<i>", found, tmp_path).read_text(encoding="utf-8").partition("<body>")[2]
    assert "<img" not in body and "<i>" not in body and body.count("</script>") == 1
    assert "paired difference" in body


def test_an_axis_title_is_escaped_once(tmp_path):
    found = findings(tmp_path, "grid: {a&b: [1, 2, 3]}", lambda _, level: stop(level.number))
    assert '"text":"a&amp;b"' in write_report("s", "", found, tmp_path).read_text(encoding="utf-8")
