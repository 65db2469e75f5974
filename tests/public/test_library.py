"""The functions of docs/python.md, used as their users do."""

import ast
import csv
import gc
import inspect
import pkgutil
import re
import subprocess
import sys
import typing

import numpy as np
import pytest
import scipy.io
import typer
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from public.surface import ROOT
from rigs import jounce

import orchestrator
from fmu_components.reading.document import load
from fmu_components.reading.shipped import REDUCTION, SCENARIO, VEHICLE
from orchestrator import InputError
from orchestrator.cli.main import app

FUNCTIONS = sorted(name.replace("-", "_") for name in typer.main.get_command(app).commands)
SHORT = {"duration": 0.05}
QUICK = {"components.chassis": "two_track"}
STUDY = {"scenario": "abs_dry", "set": QUICK, "grid": {"initial.speed": ["36 km/h", "54 km/h"]}}


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def stop():
    return orchestrator.run({"extends": "abs_dry", "initial": {"speed": np.float64(10.0)}}, QUICK)


def in_new_python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_command_is_a_listed_typed_and_documented_function(name):
    function = getattr(orchestrator, name)
    assert name in dir(orchestrator) and function.__name__ == name and function.__doc__
    assert typing.get_type_hints(function).keys() == {*inspect.signature(function).parameters, "return"}


def test_no_submodule_has_a_public_name():
    assert not {module.name for module in pkgutil.iter_modules(orchestrator.__path__)} & set(dir(orchestrator))
    assert set(orchestrator.__all__) == {name for name in dir(orchestrator) if name[0] != "_"} - {"list"}


@pytest.mark.parametrize("order", [1, -1], ids=["functions first", "submodules first"])
def test_the_functions_outlast_the_import_of_the_submodules(order):
    functions = f"[getattr(orchestrator, name) for name in {FUNCTIONS}]"
    modules = "[__import__(f'orchestrator.{each.name}') for each in pkgutil.iter_modules(orchestrator.__path__)]"
    steps = ["import pkgutil, orchestrator", *[functions, modules][::order]]
    kinds = in_new_python("; ".join([*steps, f"print(*(type(each).__name__ for each in {functions}))"]))
    assert kinds == ["function"] * len(FUNCTIONS)


def test_importing_and_listing_load_nothing_heavy():
    loaded = in_new_python("import sys, orchestrator; dir(orchestrator); print(*sys.modules)")
    assert not {"numpy", "pandas", "typer", "yaml"} & set(loaded)


def test_no_message_of_the_library_has_a_flag():
    """The benchmarks call the command, and studies, the cockpit and `new` give commands to copy."""
    commands = typer.main.get_command(app).commands.values()
    flags = {flag for command in commands for each in command.params for flag in each.opts if flag[0] == "-"}
    found = set()
    for file in (*ROOT.glob("orchestrator/**/*.py"), *ROOT.glob("fmu_components/**/*.py")):
        source = file.read_text(encoding="utf-8")
        if "--" in source and file.parent.name not in ("cli", "commands", "benchmarks"):
            nodes = list(ast.walk(ast.parse(source)))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            texts = [str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
            found |= {(file.name, word) for word in re.findall(r"--[a-z-]+", " ".join(texts)) if word in flags}
    copied = {(name, "--set") for name in ("assignments.py", "pit_stop.py", "new.py")}
    assert found <= copied


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: orchestrator.run("abs_dry", {"initial.sped": 1}), "`overrides` initial.sped: "),
        (lambda: orchestrator.run("abs_dry", "duration=1"), "`overrides`: expected a dictionary"),
        (lambda: orchestrator.run({"extends": "abs_dry", "duraton": 1}), "the scenario dictionary: "),
        (lambda: orchestrator.run({(1, 2): 3}), "the scenario dictionary: is not made of numbers"),
        (lambda: orchestrator.run(None), "a scenario is a name, a path or a dictionary"),
        (lambda: orchestrator.tabulate({"extends": "sedan", "axels": 1}), "the vehicle dictionary: "),
        (lambda: orchestrator.sweep({"grid": {}}), "the study dictionary: "),
        (lambda: orchestrator.sweep(STUDY, workers=0), "`workers`: must be a whole number"),
        (lambda: orchestrator.sweep(STUDY, {"initial.speed": 1}), "`overrides` initial.speed: this value"),
        (lambda: orchestrator.linearize("pendulum", max_frequency=0), "`max_frequency`: must be above"),
        (lambda: orchestrator.linearize("pendulum", out="a.txt"), "`out`: the name must end in .mat"),
        (lambda: orchestrator.export("pendulum", out="a.fmu", without="abs"), "`without`: there is no component"),
        (lambda: orchestrator.export("pendulum", out="a.fmu", platforms="win32"), "`platforms`: 'win32'"),
        (lambda: orchestrator.tire("205_60R15", points=np.ones((2, 6))), "`points`: takes a path, not ndarray"),
        (lambda: orchestrator.compare([{}]), "`sources`: takes a path, not dict"),
        (lambda: orchestrator.compare([]), "`sources`: is empty"),
        (lambda: orchestrator.compare(["a.csv"], channels={"sped": "v"}), "`channels` sped: there is no such role"),
        (lambda: orchestrator.fit_damper("a.csv", max_models=0), "`max_models`: must be a whole number from 1 to 20"),
        (lambda: orchestrator.convert("a", "xls"), "`formats`: 'xls' is not a format"),
    ],
)
def test_an_error_names_the_argument_and_leaves_no_file(call, message, tmp_path):
    with pytest.raises(InputError, match=re.escape(message)) as refusal:
        call()
    assert "--" not in str(refusal.value)
    assert not any(tmp_path.iterdir())


REQUIRED = {
    "scenario": "pendulum",
    "study": STUDY,
    "sources": ["a.csv"],
    "files": ["a.csv"],
    "vehicle": "sedan",
    "file": "205_60R15",
    "log": "a.csv",
    "folder": "a",
    "formats": "csv",
    "out": "a.fmu",
}
SOURCES = {"road": "abs_dry", "kc": "sedan", "reduce": "sedan_body", "view": "pendulum"}


@pytest.mark.parametrize("name", [*(name for name in FUNCTIONS if name != "list"), "load", "Simulation"])
def test_an_argument_of_the_wrong_type_is_refused_before_any_work(name, tmp_path):
    function = getattr(orchestrator, name)
    parameters = inspect.signature(function).parameters
    needed = [key for key, each in parameters.items() if each.default is each.empty]
    right = {key: SOURCES[name] if key == "source" else REQUIRED[key] for key in needed}
    for key, parameter in parameters.items():
        wrong = [] if parameter.annotation is bool else [object(), [object()], -1.5]
        for value in [*wrong, None] if key in needed else wrong:
            with pytest.raises(InputError) as refusal:
                function(**right | {key: value})
            assert key in needed or f"`{key}`" in str(refusal.value) or key in ("rate", "cutoff"), (key, value)
    assert not any(tmp_path.iterdir())


def test_a_method_refuses_an_argument_of_the_wrong_type(stop):
    with orchestrator.Simulation("pendulum") as pendulum:
        for method in (stop.export, stop.to_pandas, pendulum.result, pendulum.limits, pendulum.reset, pendulum.step):
            with pytest.raises(InputError):
                method(1.5)


def test_a_run_tells_its_progress(caplog):
    with caplog.at_level("DEBUG", "orchestrator.progress"):
        orchestrator.run("pendulum", SHORT)
    assert caplog.messages[-1] == "Simulated 0.05 s of 0.05 s"


def test_the_command_gives_an_example_to_copy_in_its_own_spelling(tmp_path):
    (tmp_path / "log.csv").write_text("time [s],speed\n0,10\n0.1,9\n0.2,8\n")
    assert "as in --channel 'speed=speed[km/h]'" in jounce("compare", "log.csv", cwd=tmp_path).stderr
    with pytest.raises(InputError, match=re.escape("as in `channels={'speed': 'speed[km/h]'}`")):
        orchestrator.compare(["log.csv"])


def test_a_dictionary_runs_like_its_file():
    document = yaml.safe_load(SCENARIO.find("pendulum").read_text(encoding="utf-8"))
    one, other = (orchestrator.run(each, SHORT).to_pandas() for each in (document, "pendulum"))
    assert len(one) > 10 and one.equals(other)


def test_paths_in_a_dictionary_count_from_the_current_folder(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: pendulum\nduration: 0.02")
    assert orchestrator.run({"extends": "mine.yaml"})["time"][-1] == pytest.approx(0.02)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.floats(allow_nan=False), st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=20))
def test_numbers_and_text_pass_through_a_dictionary_unchanged(number, text):
    document = load({"number": number, "array": np.array([number]), "text": text}, SCENARIO)
    assert (float(document["number"]), float(document["array"][0]), document["text"]) == (number, number, text)


def test_a_run_is_a_frame_with_a_row_for_each_step(stop):
    frame = stop.to_pandas()
    assert list(frame) == list(stop.signals) and frame.attrs["units"] == stop.units
    assert np.array_equal(frame["chassis.speed"], stop["chassis.speed"])
    assert frame["chassis.speed"][0] == pytest.approx(10.0)
    assert list(stop.to_pandas("chassis.spee*")) == ["time", "chassis.speed"]
    with pytest.raises(InputError, match=r"did you mean 'chassis\.speed'"):
        stop.to_pandas(["chassis.sped"])


def test_a_run_shows_its_metrics_even_if_its_summary_lacks_sections(stop):
    distance = f"{stop.metrics['stopping_distance']:.2f} m"
    older = {key: stop.summary[key] for key in ("scenario", "status", "metrics")}
    assert distance in stop._repr_html_() and distance in orchestrator.Result(stop.folder, older)._repr_html_()
    assert "interrupted" in orchestrator.Result(stop.folder, {"status": "interrupted"})._repr_html_()


def test_without_pandas_the_extra_is_named(stop, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(InputError, match="the extra `pandas`"):
        stop.to_pandas()


def test_a_study_is_a_frame_with_a_row_for_each_case(stop, tmp_path, capsys):
    study = orchestrator.sweep(STUDY | {"variants": {"=<b>": {}}}, workers=1)
    frame = study.to_pandas()
    assert study.passed and study.summary["cases"] == 2
    assert list(frame["initial.speed"]) == [10, 15] and list(frame.variant) == ["=<b>"] * 2
    assert frame.stopping_distance[0] == stop.metrics["stopping_distance"]
    assert (frame.attrs["units"]["initial.speed"], frame.attrs["units"]["stopping_distance"]) == ("m/s", "m")
    with study.csv.open(encoding="utf-8-sig") as file:
        assert [float(row["mfdd [m/s2]"]) for row in csv.DictReader(file)] == list(frame.mfdd)
    assert "<table>" in study._repr_html_() and "<b>" not in study._repr_html_()
    folder = study.folder
    del study
    gc.collect()
    assert not folder.exists() and not any(tmp_path.iterdir()) and not capsys.readouterr().out


def test_results_are_compared_in_a_frame(stop, tmp_path):
    faster = orchestrator.run("abs_dry", QUICK | {"initial.speed": 15})
    comparison = orchestrator.compare([stop, faster])
    distances = comparison.to_pandas().set_index("source").stopping_distance.to_dict()
    assert distances == {
        "scenario": stop.metrics["stopping_distance"],
        "abs_dry": faster.metrics["stopping_distance"],
    }
    assert not any(tmp_path.iterdir())


def test_the_linear_model_has_named_matrices_and_is_that_of_its_file():
    model = orchestrator.linearize("two_track", out="model.mat")
    stored = scipy.io.loadmat("model.mat")
    assert all(np.array_equal(getattr(model, name), stored[name]) for name in "ABCD")
    assert model.states == [name.item() for name in stored["state_names"].ravel()]
    gains = model.to_pandas("D")
    assert (list(gains.index), list(gains.columns)) == (model.outputs, model.inputs)
    modes = model.to_pandas().query("frequency > 0.5")
    assert len(modes) > 3
    assert all(np.abs(np.linalg.eigvals(model.A) / value - 1).min() < 1e-8 for value in modes.eigenvalue)


def test_a_vehicle_dictionary_replaces_the_whole_vehicle_and_its_tables_run():
    """Oracle: the same vehicle by name. It is not the sedan, which the scenarios bring."""
    document = yaml.safe_load(VEHICLE.find("suv").read_text(encoding="utf-8"))
    tables = orchestrator.tabulate(document)
    assert tables.vehicle == orchestrator.tabulate("suv", out="suv.yaml").vehicle
    one, other = (orchestrator.run("two_track", SHORT | {"vehicle": v}) for v in (tables.vehicle, "suv.yaml"))
    assert one.to_pandas().equals(other.to_pandas())


def test_a_tire_gives_numbers_that_agree_with_its_points(tmp_path):
    """Oracle: the slip stiffness is the slope of the force at no slip."""
    found = orchestrator.tire("205_60R15").to_pandas().set_index("quantity").value
    rows = "".join(f"{found.nominal_load},{kappa},0,0,{found.nominal_speed},220000\n" for kappa in (-1e-4, 1e-4))
    (tmp_path / "points.csv").write_text("Fz,kappa,alpha,gamma,Vx,p\n" + rows)
    loads = orchestrator.tire("205_60R15", points="points.csv").to_pandas()
    assert (loads.Fx[1] - loads.Fx[0]) / 2e-4 == pytest.approx(found["slip_stiffness.x"], rel=0.02)
    assert [each.name for each in tmp_path.iterdir()] == ["points.csv"]


def test_a_road_gives_its_heights_and_class():
    profile = orchestrator.road({"extends": "abs_dry", "road": {"roughness": {"class": "C"}}})
    assert profile.classes == {"left": "C", "right": "C"}
    assert 1e-3 < profile.to_pandas().left.std() < 0.1


def test_a_reduction_gives_its_modes(tmp_path):
    modes = orchestrator.reduce({"extends": REDUCTION.find("sedan_body")})
    compared = modes.to_pandas().dropna()[:3]
    assert list(compared.frequency) == pytest.approx(list(compared.full_frequency), rel=0.02) and len(compared) == 3
    assert f"{modes.mass:.6g} kg" in str(modes) and not any(tmp_path.iterdir())


def test_names_are_listed_checked_and_exported():
    recorded = [row["signal"] for row in orchestrator.signals("pendulum")]
    assert ["time", *recorded] == list(orchestrator.run("pendulum", SHORT).signals)
    assert orchestrator.signals("two_track", parameters=True).to_pandas().value.dtype == float
    assert orchestrator.check("pendulum").started
    assert [row["path"].name for row in orchestrator.new("mine")] == ["scenario.schema.json", "mine.yaml"]
    assert "pendulum" in set(orchestrator.list().to_pandas().name)
    exported = orchestrator.export("pendulum", out="pendulum.ssp")
    assert exported.path.is_file() and set(exported.to_pandas().variable) & set(recorded)
