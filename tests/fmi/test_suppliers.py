"""Suppliers' FMUs inside the exported vehicle, run in FMPy. The oracle is `jounce run`, whose master calls them."""

import zipfile

import fmpy
import numpy as np
import pytest
from fmpy.fmi1 import FMICallException
from fmpy.validation import validate_fmu
from other_versions import ECHOES, TYPES, fmi_1, fmi_3, scenario, stepped
from rigs import CORNERS, simulate
from strangers import QUIET, STRANGE_TIRE, STRANGE_UNITS, scenario_file, stranger

import orchestrator
from orchestrator import InputError
from orchestrator.exporting.whole import plain_name
from orchestrator.master.fmu import Fmu


def exported(path, overrides=None, **options):
    fmu = orchestrator.export(path, overrides, out=path.parent / "out" / "whole.fmu", **options).path
    assert validate_fmu(fmu) == []
    return fmu


def differing(fmu, run):
    """The signals of the run that the FMU gives with other bits."""
    trace = fmpy.simulate_fmu(fmu, stop_time=run["time"][-1], output_interval=0.001)
    common = [name for name in run.signals if plain_name(name) in trace.dtype.names]
    assert common == list(run.signals)
    return [name for name in common[1:] if not np.array_equal(trace[plain_name(name)], run[name])]


@pytest.fixture
def opened(tmp_path):
    """An FMU of FMI 3.0, its value references, and what it has logged. Its folder needs escapes in a URI."""
    made = []

    def start(path):
        description, logged = fmpy.read_model_description(path), []
        folder = fmpy.extract(path, tmp_path / f"ä b%20#{len(made)}")
        made.append(fmpy.instantiate_fmu(folder, description, logger=lambda *entry: logged.append(entry[-1].decode())))
        return made[-1], {each.name: each.valueReference for each in description.modelVariables}, logged

    yield start
    for fmu in made:
        fmu.freeInstance()


def begin(fmu):
    fmu.enterInitializationMode()
    fmu.exitInitializationMode()


@pytest.mark.parametrize("version", [1, 2])
def test_four_foreign_tires_carry_and_stop_the_exported_car_as_in_a_run(tmp_path, version):
    tire = (
        fmi_1(tmp_path / "tire.fmu", "tire") if version == 1 else stranger(tmp_path / "tire.fmu", "tire", STRANGE_UNITS)
    )
    path = scenario_file(tmp_path, STRANGE_TIRE)
    run, fmu = stepped(path, {"duration": 4}), exported(path)
    tire.unlink()
    in_own_units = {f"tire.{corner}.{name}" for corner in CORNERS for name in ("Fx", "Fz", "My")}
    assert set(differing(fmu, run)) == in_own_units
    assert run["chassis.speed"][-1] < 0.7 * run["chassis.speed"][0]
    assert (
        sum(
            name.startswith("resources/suppliers/") and "/binaries/" in name for name in zipfile.ZipFile(fmu).namelist()
        )
        == 1
    )


def test_jounces_own_brakes_as_a_file_give_the_built_in_stop_and_can_be_saved(dist, tmp_path, rig):
    fmu = tmp_path / "car.fmu"
    orchestrator.export("abs_braking", {"components.brakes.fmu": dist / "brakes.fmu"}, out=fmu)
    first, second = rig(fmu), rig(fmu)
    first.step(dt=3.0)
    saved = first.fmu.serializeFMUstate(first.fmu.getFMUstate())
    first.step(dt=0.8, brakes__full_pressure=0.0)
    assert first["brakes.wheel.fl.pressure"] < 1e5
    for each in first, second:
        each.fmu.setFMUstate(each.fmu.deSerializeFMUstate(saved))
        each.time = 3.0
        each.step(dt=1.0)
        assert each["chassis.speed"] == simulate()["chassis.speed"][4000]


def test_arrays_texts_and_structural_parameters_of_fmi_3_arrive(tmp_path):
    fmi_3(tmp_path / "a.fmu")
    slot = "parameters: {n: 3, A: [[-1, 20, 0], [-20, -1, 0], [3, 0, -5]], 'B[2,1]': 5, words: [ä, bcd], mode: sport}"
    path = scenario(tmp_path, slot, "inputs: {'a.u[2]': sin(30 * time)}")
    run = stepped(path)
    assert (run["a.letters"][0], run["a.resource"][0], run["a.mode_out"][0]) == (203, 42.5, 5)
    assert differing(exported(path), run) == ["a.u[2]"]  # in mm, where a run records SI


def test_every_numeric_type_passes_in_and_out(tmp_path, opened):
    fmi_3(tmp_path / "a.fmu", ECHOES)
    fmu, at, _ = opened(exported(scenario(tmp_path), expose="a.*_in", fmi=3))
    fmu.setFloat64([at[f"a.{kind}_set"] for kind in TYPES], [7.0] * len(TYPES))
    begin(fmu)
    fmu.setFloat64([at[f"a.{kind}_in"] for kind in TYPES], [200.25] * len(TYPES))
    fmu.doStep(0.0, 0.001)
    assert fmu.getFloat64([at[f"a.{kind}_out"] for kind in TYPES]) == [200.25, 200.25, 127, *[200] * 7, 1]
    assert fmu.getFloat64([at[f"a.{kind}_echo"] for kind in TYPES]) == [*[7] * 10, 1]


@pytest.mark.parametrize("model", ["lag", "single"])
def test_fmi_1_finds_its_resources_and_starts_as_in_a_run(tmp_path, opened, model):
    fmi_1(tmp_path / "a.fmu", model)
    path = scenario(tmp_path, "parameters: {minus_gain: -3}", "inputs: {a.n: 4, a.b: 1, a.minus_u: 1 + time}")
    run = orchestrator.run(path)
    fmu, at, _ = opened(exported(path, fmi=3))
    begin(fmu)
    fmu.doStep(0.0, 0.1)
    names = ["a.y", "a.minus_y", "a.sum", "a.not_b", "a.resource"]
    assert fmu.getFloat64([at[name] for name in names]) == [run[name][-1] for name in names]
    assert (run["a.resource"][-1], run["a.y"][-1] < 0) == (42.5, True)


@pytest.mark.parametrize("slot", ["step: 10 ms", "step: 10 ms, sampled: true", "step: 0.25 ms"])
def test_a_slower_or_faster_supplier_keeps_its_rate_and_its_delay(tmp_path, slot):
    stranger(tmp_path / "a.fmu", "relay")
    path = scenario(tmp_path, f"{slot}, outputs: [started], parameters: {{word: four}}", "inputs: {a.u: time}")
    run = stepped(path)
    assert (run["a.started"][0], run["a.letters"][0]) == (1, 4)
    assert differing(exported(path), run) == []


def test_a_parameter_follows_the_importer_back_and_forth_and_a_reset_undoes_it(tmp_path, opened):
    stranger(tmp_path / "a.fmu", "relay")
    fmu, at, logged = opened(exported(scenario(tmp_path, "parameters: {gain: 3}", "inputs: {a.u: 2}"), fmi=3))
    fmu.enterInitializationMode()
    for gain in 5.0, 3.0, 4.0:
        fmu.setFloat64([at["a.gain"]], [gain])
        assert fmu.getFloat64([at["a.y"]]) == [2 * gain]
    fmu.exitInitializationMode()
    with pytest.raises(FMICallException):
        fmu.setFloat64([at["a.gain"]], [1.0])
    assert logged == ["a.gain is fixed once initialization has ended"]
    fmu.doStep(0.0, 0.01)
    fmu.reset()
    begin(fmu)
    assert fmu.getFloat64([at["a.y"], at["a.steps"]]) == [6, 0]


def test_a_suppliers_warning_and_failure_reach_the_importers_log(tmp_path, opened):
    stranger(tmp_path / "a.fmu", "relay")
    fmu, _, logged = opened(exported(scenario(tmp_path, "parameters: {warn_at: 0.0485, fail_at: 0.0495}"), fmi=3))
    begin(fmu)
    with pytest.raises(FMICallException):
        fmu.doStep(0.0, 0.1)
    assert logged[0].startswith("a: ##r0## is high")
    assert logged[1:] == ["a: the valve is stuck at 0.05", "a: it returned an error"]


@pytest.mark.parametrize("fmi", [2, 3])
def test_a_supplier_can_end_the_simulation(tmp_path, fmi):
    stranger(tmp_path / "a.fmu", "relay")
    trace = fmpy.simulate_fmu(exported(scenario(tmp_path, "parameters: {end_at: 0.05}"), fmi=fmi))
    assert (trace["time"][-1], trace["a.steps"][-1]) == (pytest.approx(0.05), 50)


def test_the_whole_takes_on_its_suppliers_limits_and_holds_a_copy_for_each_single_instance(tmp_path):
    stranger(tmp_path / "a.fmu", "single")
    fmu = exported(scenario(tmp_path, more="  b: {fmu: a.fmu, parameters: {gain: 2}}\ninputs: {a.u: 3, b.u: a.y}"))
    interface = fmpy.read_model_description(fmu).coSimulation
    assert (interface.canBeInstantiatedOnlyOncePerProcess, interface.canGetAndSetFMUstate) == (True, False)
    assert fmpy.simulate_fmu(fmu)["b.y"][-1] == 6


def test_a_binary_that_is_gone_is_named(tmp_path):
    stranger(tmp_path / "a.fmu", "relay")
    fmu, logged = exported(scenario(tmp_path), fmi=3), []
    folder = tmp_path / "unpacked"
    fmpy.extract(fmu, folder)
    next(folder.glob("resources/suppliers/1/binaries/*/*")).unlink()
    with pytest.raises(Exception, match="instantiate"):
        fmpy.simulate_fmu(str(folder), logger=lambda *entry: logged.append(entry[-1].decode()))
    assert logged[0].startswith("a: its binary cannot be loaded: there is no")


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("oscillator", {}, r"no FMU for model exchange, as a is; .* with `without='a'`, or export an \.ssp"),
        ("relay", {"platforms": "linux64,win64"}, "a.fmu has no binaries/win64/stranger.dll; it has linux64. Name"),
        ("relay", {"sources": True}, "a C source FMU can hold no other FMU, as a is; leave it out"),
    ],
)
def test_what_cannot_go_inside_is_refused_before_anything_is_compiled(tmp_path, monkeypatch, model, options, cause):
    stranger(tmp_path / "a.fmu", model)
    monkeypatch.setenv("JOUNCE_CACHE", str(tmp_path / "cache"))
    with pytest.raises(InputError, match=cause):
        exported(scenario(tmp_path), **options)
    assert not (tmp_path / "cache").exists()


def test_any_name_becomes_a_structured_one(tmp_path):
    names = {"y": "bus.1st signal[2, 3]", "steps": "der(x)[a]", "now": "..", "gain": "_k"}
    stranger(tmp_path / "a.fmu", "relay", names=names)
    variables = fmpy.read_model_description(exported(scenario(tmp_path, f"connect: {QUIET}"))).modelVariables
    assert {"a.bus.x1st_signal[2,3]", "a.der_x__a_", "a.x.x.x", "a.x_k"} <= {each.name for each in variables}


def test_names_in_another_script_stay_apart_and_can_be_told(tmp_path):
    stranger(tmp_path / "a.fmu", "relay", names={"y": "速度", "steps": "圧力", "now": "x__"})
    fmu = exported(scenario(tmp_path, more="inputs: {a.u: 3}"))
    names = {each.description: each.name for each in fmpy.read_model_description(fmu).modelVariables}
    trace = fmpy.simulate_fmu(fmu)
    assert (trace[names["速度"]][-1], trace[names["圧力"]][-1], trace["a.x__"][-1]) == pytest.approx((3, 100, 0.1))


@pytest.mark.parametrize("fmi", [2, 3])
def test_units_mean_what_the_supplier_says(tmp_path, fmi):
    units = {"y": "g", "steps": "degF", "now": "clicks", "gain": "degC", "last_step": "Hz", "end_at": "s"}

    def edit(xml):
        own_second = '<Unit name="s"><BaseUnit A="1" factor="2"/></Unit></UnitDefinitions>'
        return xml.replace('unit="degC"', 'unit="degC" relativeQuantity="true"').replace(
            "</UnitDefinitions>", own_second
        )

    stranger(tmp_path / "a.fmu", "relay", units, edit=edit)
    fmu = exported(scenario(tmp_path, f"connect: {QUIET}"), fmi=fmi)
    given, passed_on = (Fmu(file, tmp_path / file.stem) for file in (tmp_path / "a.fmu", fmu))
    inner, outer = given.variables("a"), passed_on.variables("whole")
    for name in *units, "letters":
        assert outer[f"a.{name}"].unit == inner[name].unit
    assert (outer["a.y"].in_si(1.0), outer["a.gain"].in_si(10.0)) == pytest.approx((9.81, 10.0), rel=1e-3)
    assert [outer[f"a.{name}"].unit_name for name in ("now", "letters", "end_at")] == ["clicks", "", "s_2"]
