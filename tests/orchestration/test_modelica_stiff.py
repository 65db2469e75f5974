"""tests/data/Stiff.mo as OpenModelica exports it, with its binary and without."""

import shutil
import zipfile

import fmpy
import numpy as np
import pytest
from rigs import DATA
from strangers import modelica_fmu, run_text

pytestmark = pytest.mark.tools
SUPPLY = [(0, 0), (0.25, 0), (0.25, 1e7), (0.75, 1e7), (0.75, 0), (1.25, 0)]


def run(folder):
    slot, supply = "{fmu: a.fmu, interface: model_exchange}", "1e7 * (time >= 0.25) * (time < 0.75)"
    return run_text(folder, f"duration: 1.25\ncomponents: {{a: {slot}}}\ninputs: {{a.supply: {supply}}}")


@pytest.fixture(scope="module")
def with_binary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stiff")
    return shutil.copy(modelica_fmu(DATA / "Stiff.mo"), folder / "a.fmu"), run(folder)


def test_the_default_settings_agree_with_fmpy_at_a_tight_tolerance(with_binary):
    """FMPy needs the short interval to get through van der Pol's jumps. Robertson's y2 is 4e-5 of its nominal value."""
    path, result = with_binary
    supply = np.array(SUPPLY, [("time", float), ("supply", float)])
    options = {"output_interval": 1e-5, "relative_tolerance": 1e-9, "record_events": False}
    oracle = fmpy.simulate_fmu(str(path), fmi_type="ModelExchange", stop_time=1.25, input=supply, **options)
    limits = {"x": 1e-4, "y2": 1e-3} | dict.fromkeys(["y1", "y3", "line", "caliper", "height", "bounces"], 1e-6)
    for name, limit in limits.items():
        expected = np.array(oracle[name][::100])
        assert np.abs(result[f"a.{name}"] - expected).max() < limit * np.abs(expected).max(), name
    assert result.summary["notes"] == []


def test_its_sources_alone_give_the_results_of_its_binary(with_binary, tmp_path):
    path, expected = with_binary
    with zipfile.ZipFile(path) as whole, zipfile.ZipFile(tmp_path / "a.fmu", "w") as sources:
        for name in whole.namelist():
            if not name.startswith("binaries"):
                sources.writestr(name, whole.read(name))
    result = run(tmp_path)
    for name in "a.x", "a.y3", "a.caliper", "a.height":
        assert result[name] == pytest.approx(expected[name], rel=1e-6, abs=1e-9)
