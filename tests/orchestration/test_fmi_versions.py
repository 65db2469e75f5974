"""Importing FMI 3.0 and 1.0, against closed forms and FMPy. The FMUs are strict about the calling sequence."""

import zipfile

import numpy as np
import pytest
from fmpy import simulate_fmu
from lxml import etree
from other_versions import CO_SIMULATION, ECHOES, SYSTEM, TYPES, fmi_1, fmi_3, scenario, stepped
from scipy.linalg import expm
from strangers import scenario_file, stranger

import orchestrator
from orchestrator import InputError, Simulation, SimulationError

WHOLE_TYPES = TYPES[2:-1]
THREE_STATES = "parameters: {n: 3, A: [[-1, 20, 0], [-20, -1, 0], [3, 0, -5]], B: [1, 0, 0, 2, 3, 4]}"


def three(folder, slot="", more="", **options):
    fmi_3(folder / "a.fmu", **options)
    return stepped(scenario(folder, slot, more))


def one(folder, slot="", more="", model="lag"):
    fmi_1(folder / "a.fmu", model)
    return stepped(scenario(folder, slot, more))


def test_each_integer_type_takes_the_nearest_number_that_it_holds(tmp_path):
    fmi_3(tmp_path / "a.fmu", ECHOES)
    names = [f"a.{kind}_in" for kind in TYPES]
    generator = np.random.default_rng(3)
    values = generator.choice([-1, 1], 100) * 2 ** generator.uniform(-2, 52.9, 100)
    formulas = "".join(f"  {name}: a_source\n" for name in names).replace("a_source", "b.Float64_out")
    path = scenario(tmp_path, more=f"  b: {{fmu: a.fmu, before: a}}\ninputs:\n{formulas}")
    with Simulation(path) as simulation:
        for value in values:
            simulation["b.Float64_in"] = value
            simulation.step()
            nearest = round(value)
            for kind in WHOLE_TYPES:
                limits = np.iinfo(kind.lower())
                assert simulation[f"a.{kind}_out"] == min(max(nearest, limits.min), limits.max)
            assert simulation["a.Boolean_out"] == (nearest != 0)
            assert simulation["a.Float32_out"] == np.float32(value)
            assert simulation["a.Float64_out"] == value


def test_parameters_of_every_type_arrive_as_they_do_in_fmpy(tmp_path):
    given = {
        f"{kind}_set": max(np.iinfo(kind.lower()).min, -(2**53)) or 2 ** (int(kind[4:]) * 3 // 4)
        for kind in WHOLE_TYPES
    }
    given |= {"Float64_set": 0.1, "Float32_set": 0.1, "Boolean_set": True}
    result = three(tmp_path, f"parameters: {given}", variables=ECHOES)
    oracle = simulate_fmu(
        tmp_path / "a.fmu", validate=False, stop_time=0.1, start_values=given, fmi_type="CoSimulation"
    )
    for kind in TYPES:
        assert result[f"a.{kind}_echo"][-1] == oracle[f"{kind}_echo"][-1] != 0


def test_an_integer_beyond_a_float_is_set_exactly_and_never_read_wrongly(tmp_path):
    """2^53 + 1 would be rounded to 2^53, which may be read."""
    assert three(tmp_path, f"parameters: {{Int64_set: {2**53}}}", variables=ECHOES)["a.Int64_echo"][-1] == 2**53
    large = f"parameters: {{Int64_set: {2**53 + 1}}}"
    with pytest.raises(orchestrator.JounceError, match=r"a\.Int64_echo is a whole number beyond 2\^53.*`none`"):
        three(tmp_path, large, variables=ECHOES)
    with Simulation(scenario(tmp_path, f"{large}, connect: {{Int64_echo: none}}")) as simulation:
        simulation.step()
        with pytest.raises(orchestrator.JounceError, match=r"beyond 2\^53"):
            simulation["a.Int64_echo"]


def test_arrays_that_a_structural_parameter_sizes_step_as_in_fmpy(tmp_path):
    result = three(tmp_path, "parameters: {A: [[-1, 20], [-20, -1]], x: [1, 2], 'B[2,1]': 5}")
    start = {"A": [-1, 20, -20, -1], "x": [1, 2], "B": [1, 1, 5, 1]}
    oracle = simulate_fmu(
        tmp_path / "a.fmu", validate=False, stop_time=0.1, output_interval=0.001, start_values=start, output=["x"],
        fmi_type="CoSimulation",
    )  # fmt: skip
    for index in 1, 2:
        assert result[f"a.x[{index}]"] == pytest.approx(oracle["x"][:, index - 1], rel=1e-12)
        assert np.array_equal(result[f"a.position[{index}]"], result[f"a.x[{index}]"])
    assert result["a.resource"][0] == 42.5


def closed_form(time):
    system = np.zeros((4, 4))
    system[:3] = np.column_stack(
        [[[-1, 20, 0], [-20, -1, 0], [3, 0, -5]], np.reshape([1, 0, 0, 2, 3, 4], (3, 2)) @ [3, 4]]
    )
    return expm(system * time)[:3, 3]


@pytest.mark.parametrize(("interface", "error"), [("co_simulation", 0.02), ("model_exchange", 1e-6)])
def test_three_states_follow_the_matrix_exponential(tmp_path, interface, error):
    """The FMU's own explicit Euler is off by about the step times the frequency."""
    result = three(tmp_path, f"{THREE_STATES}, interface: {interface}, outputs: ['minus_x[2]', der(x)]")
    assert [result[f"a.x[{index}]"][-1] for index in (1, 2, 3)] == pytest.approx(closed_form(0.1), abs=error)
    assert np.array_equal(result["a.minus_x[2]"], -result["a.x[2]"])
    assert result["a.der(x[3])"][0] == 25
    assert "a.minus_x[1]" not in result.signals


def test_model_exchange_meets_its_events_and_its_end(tmp_path):
    result = three(tmp_path, "interface: model_exchange, parameters: {end_at: 0.075, 'u[1]': 6}")
    assert result["time"][-1] == pytest.approx(0.075)
    assert np.flatnonzero(np.diff(result["a.ticks"])).tolist() == [24, 49, 74]
    assert np.flatnonzero(np.diff(result["a.crossings"])).tolist() == [int(-1000 * np.log(1 - 0.5 / 10))]


def test_the_last_index_of_an_array_runs_fastest(tmp_path):
    values = np.arange(12.0).reshape(2, 3, 2) ** 2
    result = three(tmp_path, f"parameters: {{cube: {values.tolist()}, 'cube[2,1,2]': -1}}")
    values[1, 0, 1] = -1
    for (i, j, k), value in np.ndenumerate(values):
        assert result[f"a.cube_out[{i + 1},{j + 1},{k + 1}]"][0] == value


def test_one_element_of_an_input_is_driven_through_an_alias_and_the_other_keeps_its_start(tmp_path):
    fmi_3(tmp_path / "a.fmu")
    path = scenario(tmp_path, "outputs: [der(x)], parameters: {A: 0}", "inputs: {'a.push[2]': 0.01}")
    with Simulation(path) as simulation:
        assert simulation["a.der(x[1])"] == pytest.approx(3 + 10)
        simulation["a.u[1]"] = 0.005
        simulation.step(2)
        assert simulation["a.der(x[1])"] == pytest.approx(5 + 10)
        with pytest.raises(InputError, match="it is driven by the scenario"):
            simulation["a.u[2]"] = 0.0


def test_an_event_cannot_drive_a_connected_input_under_another_name(tmp_path):
    event = "events: {e: {when: time > 0.05, set: {'a.u[1]': 0}}}"
    with pytest.raises(InputError, match="are aliases of one input, and both are driven"):
        three(tmp_path, "connect: {'push[1]': 'a.x[1]'}", event)


def test_whole_arrays_connect_with_their_units(tmp_path):
    more = (
        "  b: {fmu: a.fmu, connect: {u: a.x, cube: a.cube_out}, outputs: [der(x)], parameters: {A: 0, B: [1, 0, 0, 1]}}"
    )
    result = three(tmp_path, "parameters: {cube: 7}", more)
    assert result["b.der(x[2])"] == pytest.approx(1000 * result["a.x[2]"])
    assert result["b.cube_out[2,3,1]"][-1] == 7


def test_an_input_with_aliases_is_unconnected_once(tmp_path):
    fmi_3(tmp_path / "a.fmu")
    with pytest.raises(InputError, match=r"unconnected inputs: u\[2\];"):
        stepped(scenario(tmp_path, "connect: {'push[1]': none}"), {"match_names": True})


def test_strings_and_the_items_of_an_enumeration_are_set(tmp_path):
    result = three(tmp_path, "parameters: {'words[2]': four, mode: Sport}")
    assert (result["a.letters"][0], result["a.mode_out"][0]) == (304, 5)


def test_a_simulation_sets_saves_and_resets_arrays(tmp_path):
    fmi_3(tmp_path / "a.fmu")
    with Simulation(scenario(tmp_path, THREE_STATES)) as simulation:
        simulation.step(5)
        saved = simulation.save()
        simulation["a.cube"] = np.zeros((2, 3, 2))
        simulation["a.u"] = [0.0, 0.0]
        simulation.step(5)
        assert not simulation["a.cube_out"].any()
        simulation.restore(saved)
        simulation["a.cube[1,1,1]"] = -1.0
        simulation.step(95)
        assert simulation["a.cube_out"].tolist() == [-1, *range(2, 13)]
        whole_run = simulation["a.x"]
        simulation.reset({"a.x[3]": 1.0})
        assert simulation["a.x"].tolist() == [0, 0, 1]
        simulation.reset()
        simulation.step(100)
        assert np.array_equal(simulation["a.x"], whole_run)
        with pytest.raises(InputError, match="structural parameter, so it goes into `overrides`"):
            simulation.reset({"a.n": 2})


@pytest.mark.parametrize(("end", "rows"), [(0.05, 51), (0.0504, 52)])
def test_an_fmu_that_terminates_completes_the_run_with_its_last_step(tmp_path, end, rows):
    result = three(tmp_path, f"parameters: {{end_at: {end}, A: 0}}")
    assert len(result["time"]) == rows
    assert result["a.x[1]"][-1] == pytest.approx(7 * end)
    assert f"a ended the run at t = {end} s" in result.summary["notes"]


def test_an_fmu_that_returns_early_is_taken_to_the_end_of_its_step(tmp_path):
    result = three(tmp_path, "parameters: {early: 1, A: 0, warn_at: 0.0995}")
    assert result["a.x[1]"] == pytest.approx(7 * result["time"])
    assert any(note.endswith("x is 100%s high") for note in result.summary["notes"])


@pytest.mark.parametrize(
    ("early", "cause"), [(2, "keeps returning before the end of its step"), (3, "too long a step")]
)
def test_an_fmu_that_does_not_get_there_fails(tmp_path, early, cause):
    with pytest.raises(SimulationError, match=cause):
        three(tmp_path, f"parameters: {{early: {early}}}")


def test_an_fmu_that_takes_one_step_size_only_steps_at_its_internal_one(tmp_path):
    fixed = '<CoSimulation modelIdentifier="three" fixedInternalStepSize="0.01"/>'
    assert np.count_nonzero(np.diff(three(tmp_path, interfaces=fixed)["a.x[1]"])) == 10


UNREADABLE = """<Binary name="image" valueReference="200" causality="output" declaredType="Image"/>
    <Binary name="table" valueReference="201" causality="parameter"><Start value="00"/></Binary>
    <String name="text" valueReference="202" causality="output"/>
    <Clock name="tick" valueReference="203" causality="output" intervalVariability="triggered" declaredType="Tick"/>
    <Int32 name="count" valueReference="204" causality="output" clocks="203"/>"""


def test_an_fmu_runs_without_its_binaries_strings_and_clocked_outputs(tmp_path):
    result = three(tmp_path, variables=SYSTEM + UNREADABLE)
    assert result["a.x[1]"][-1] > 0
    (note,) = result.summary["notes"]
    assert "image (it is a Binary), tick (it is a Clock), count (it has a value only when its clock ticks)" in note


@pytest.mark.parametrize(
    ("slot", "message"),
    [
        ("parameters: {A: [1, 2, 3]}", "A: expected a list of 2 by 2 values, as nested lists or row after row"),
        ("parameters: {cube: [[1, 2, 3, 4, 5, 6], [1, 2, 3], [1, 2, 3]]}", "expected a list of 2 by 3 by 2"),
        ("parameters: {end_at: [1, 2]}", "end_at: expected"),
        ("parameters: {'x[3]': 1}", r"a has no parameter 'x\[3\]'"),
        ("parameters: {n: 5}", "n: .*5"),
        ("parameters: {n: -1}", "n: -1 is not a whole number of 64 bits without a sign"),
        ("parameters: {n: 3, 'A[1,1]': 1}", r"a\.A\[1,2\] has no value.*give all of A"),
        ("parameters: {mode: race}", "expected one of comfort, sport, or its number"),
        ("parameters: {mode: 2}", r"2 is none of comfort \(1\), sport \(5\)"),
        ("parameters: {Int8_set: 128}", "128 is not a whole number of 8 bits"),
        ("parameters: {Int64_set: 1e17}", r"beyond 2\^53, and may have been rounded"),
        ("parameters: {Float32_set: 1e39}", "too large for a Float32"),
        ("parameters: {table: ff}", r"a\.table cannot be set: it is a Binary"),
        ("connect: {count: none}", r"a\.count cannot be set or read: it has a value only when its clock ticks"),
        ("connect: {'u[1]': 'a.x[1]', 'push[1]': 'a.x[2]'}", "are aliases of one input, and both are driven"),
    ],
)
def test_what_does_not_fit_an_fmu_is_refused(tmp_path, slot, message):
    with pytest.raises(InputError, match=rf"mine\.yaml.*{message}"):
        three(tmp_path, slot, variables=SYSTEM + ECHOES + UNREADABLE)


_CLOCK = '<Clock name="task" valueReference="9" causality="input" intervalVariability="constant"/>'
_HUGE = '<Float64 name="big" valueReference="9" causality="output"><Dimension start="1000000000000"/></Float64>'
_BAD_START = '<Float64 name="k" valueReference="9" causality="parameter" start="1 x"><Dimension start="2"/></Float64>'


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: fmi_3(path, _CLOCK), "has the input clock 'task', and Jounce ticks no clocks"),
        (lambda path: fmi_3(path, "", '<ScheduledExecution modelIdentifier="three"/>'), "only scheduled execution"),
        (lambda path: fmi_3(path, _HUGE, CO_SIMULATION), "more than the limit of 200,000 elements"),
        (lambda path: fmi_3(path, _BAD_START, CO_SIMULATION), "is corrupt: variable k"),
        (lambda path: fmi_3(path, folder="x86-windows"), r"has no binaries/\w+-\w+/three\.\w+; it has x86-windows"),
        (
            lambda path: fmi_1(path, co_simulation=False),
            "is for model exchange in FMI 1.0.*export it for co-simulation",
        ),
    ],
    ids=range(6),
)
def test_an_fmu_that_cannot_run_is_refused_with_the_cause(tmp_path, write, message):
    write(tmp_path / "a.fmu")
    with pytest.raises(InputError, match=rf"a\.fmu.*{message}"):
        stepped(scenario(tmp_path))


def test_signals_lists_elements_and_structural_parameters(tmp_path):
    fmi_3(tmp_path / "a.fmu")
    rows = orchestrator.signals(scenario(tmp_path, "parameters: {n: 3}"), parameters=True).rows
    values = {key.removeprefix("components.a.parameters."): value for key, value, *_ in rows}
    assert [values[name] for name in ("n", "A[3,3]", "B[3,2]", "words[1]")] == [3, "unknown", 1, "a b"]


@pytest.mark.parametrize("model", ["lag", "single"])
def test_fmi_1_starts_with_its_inputs_and_steps_as_in_fmpy(tmp_path, model):
    """The lag starts at rest for the input with which it is initialized."""
    result = one(tmp_path, "parameters: {gain: 3}", "inputs: {a.u: 0.002 + 0.01 * time}", model)
    signal = np.array([(0.0, 2.0), (0.1, 3.0)], [("time", float), ("u", float)])
    oracle = simulate_fmu(
        tmp_path / "a.fmu", validate=False, stop_time=0.1, output_interval=0.001, start_values={"gain": 3}, input=signal
    )
    assert result["a.y"][0] == 6
    assert result["a.y"] == pytest.approx(oracle["y"], rel=1e-12)
    assert result["a.resource"][0] == 42.5


def test_the_aliases_of_fmi_1_keep_their_signs(tmp_path):
    inputs = "inputs: {a.minus_u: 0.002, a.n: 5, a.b: time > 0.05}"
    result = one(tmp_path, "parameters: {minus_gain: 3, mode: sport, a: true}", inputs)
    assert [result[f"a.{name}"][-1] for name in ("y", "same_y", "minus_y", "sum", "minus_sum")] == [6, 6, -6, 7, -7]
    assert result["a.a_out"].all()
    assert result["a.b_out"][[0, -1]].tolist() == [0, 1]
    assert np.array_equal(result["a.not_b"], 1 - result["a.b_out"])


def test_a_parameter_of_fmi_1_takes_a_signal_at_the_start(tmp_path):
    result = one(tmp_path, "parameters: {u: 1}", "  b: {fmu: a.fmu, connect: {gain: a.y}, parameters: {u: 4}}")
    assert result["b.y"] == pytest.approx(8)


def test_fmi_1_is_reset_but_cannot_be_saved(tmp_path):
    fmi_1(tmp_path / "a.fmu")
    with Simulation(scenario(tmp_path, more="inputs: {a.u: 0.001}")) as simulation:
        assert simulation["a.minus_gain"] == -2
        for gain in 5.0, 7.0:
            simulation.reset({"a.gain": gain})
            simulation.step(3)
            assert simulation["a.y"] == gain
        with pytest.raises(InputError, match="lag must be positive at 0"):
            simulation.reset({"a.lag": 0.0})
        assert simulation["a.y"] == 2
        with pytest.raises(InputError, match="the FMU of a cannot serialize"):
            simulation.save()


def test_a_step_that_fmi_1_discards_fails_the_run(tmp_path):
    with pytest.raises(SimulationError, match=r"a failed .*0\.05.*could not complete the step"):
        one(tmp_path, "parameters: {fail_at: 0.05}")


def test_a_tire_of_fmi_1_carries_the_car_exactly_as_the_same_tire_of_fmi_2(tmp_path):
    """It gives its force only when it is initialized or stepped, and the car must start in equilibrium on it."""
    connect = "z: hub.position.z, vx: hub.velocity.x, omega: hub.spin, Fx: load.force.x, Fz: load.force.z"
    path = scenario_file(
        tmp_path,
        f"""
        extends: abs_braking
        duration: 0.3
        components: {{abs: none, tire: {{fmu: tire.fmu, connect: {{{connect}, My: load.moment.y}}}}}}
        inputs: {{chassis.wheel.*.load.force.y: 0}}
        """,
    )
    units = {"z": "mm", "vx": "km/h", "omega": "rpm", "Fx": "kN", "Fz": "kN", "My": "kN.m"}
    stranger(tmp_path / "tire.fmu", "tire", units)
    expected = stepped(path)
    fmi_1(tmp_path / "tire.fmu", "tire")
    result = orchestrator.run(path)
    for name in "chassis.position.z", "chassis.speed", "tire.fl.Fz":
        assert np.array_equal(result[name], expected[name])


MIXED = f"""
    duration: 0.05
    match_names: false
    components:
      a: {{fmu: a.fmu, {THREE_STATES[:-1]}, mode: sport, 'words[1]': two words, 'cube[1,2,1]': 0.5}}}}
      b: {{fmu: a.fmu, connect: {{'u[2]': 'a.x[3]'}}, interface: model_exchange}}
      old: {{fmu: old.fmu, connect: {{minus_u: 'b.x[1]'}}, parameters: {{mode: sport}}}}
    """


def test_a_system_of_three_versions_survives_export_as_ssp_2(tmp_path):
    fmi_3(tmp_path / "a.fmu"), fmi_1(tmp_path / "old.fmu")
    orchestrator.export(path := scenario_file(tmp_path, MIXED), out=tmp_path / "mixed.ssp")
    root = etree.fromstring(zipfile.ZipFile(tmp_path / "mixed.ssp").read("SystemStructure.ssd"))
    assert root.get("version") == "2.0"
    assert [(each.get("startIndices"), each.get("endIndices")) for each in root.iter("{*}Connection")] == [
        ("3", "2"),
        ("1", None),
    ]
    expected, result = stepped(path), stepped(tmp_path / "mixed.ssp")
    assert set(result.signals) == set(expected.signals)
    for name in expected.signals:
        assert result[name] == pytest.approx(expected[name], rel=1e-12), name


def ssd(folder, connections, values=""):
    """`a` inside a subsystem with an array connector `y`, whose size and A are bound from outside."""
    fmi_3(folder / "a.fmu")
    (path := folder / "system.ssd").write_text(f"""<SystemStructureDescription xmlns="urn:ssd" version="2.0" name="s">
        <System name="s"><ParameterBindings><ParameterBinding><ParameterValues><ParameterSet><Parameters>
          <Parameter name="inner.size"><UInt64 value="1"/></Parameter>
          <Parameter name="b.n"><UInt64 value="3"/></Parameter>
          <Parameter name="inner.a.A"><Float64 value="0"/></Parameter>
          <Parameter name="b.A"><Float64 value="0 0 0 0 0 0 0 0 0"/></Parameter>
          <Parameter name="b.B"><Float64 value="1 0 0 1 2 2"/></Parameter>{values}
        </Parameters></ParameterSet></ParameterValues></ParameterBinding></ParameterBindings>
        <Elements><System name="inner"><Connectors><Connector name="size" kind="structuralParameter"/>
            <Connector name="y" kind="output"><Float64 unit="m"/><Dimension sizeConnector="size"/></Connector>
          </Connectors>
          <Elements><Component name="a" source="a.fmu"/></Elements>
          <Connections><Connection startConnector="size" endElement="a" endConnector="n"/>
            <Connection startElement="a" startConnector="x" endConnector="y"/></Connections></System>
          <Component name="b" source="a.fmu"/></Elements>
        <Connections>{connections}</Connections></System><DefaultExperiment stopTime="0.01"/>
        </SystemStructureDescription>""")
    return path


_JOINED = '<Connection startElement="inner" startConnector="y" endElement="b" endConnector="u" {}/>'


def test_an_ssp_sizes_binds_and_connects_arrays_through_a_subsystem(tmp_path):
    result = stepped(ssd(tmp_path, _JOINED.format('startIndices="1" endIndices="2"')))
    assert "inner_a.x[2]" not in result.signals
    assert result["b.x[1]"] == pytest.approx(3 * result["time"])
    assert result["b.x[2]"] == pytest.approx(np.cumsum(result["inner_a.x[1]"]))


@pytest.mark.parametrize(
    ("connections", "values", "message"),
    [
        (_JOINED.format(""), "", "'y' is an array of 1, but 'u' is an array of 2"),
        (_JOINED.format('startIndices="0" endIndices="0"'), "", "has no element 0; indices count from 1"),
        ("", '<Parameter name="b.x"><Float64 value="1 2"/></Parameter>', r"b\.x takes 3 values, but 2 are bound"),
    ],
)
def test_an_ssp_whose_arrays_do_not_fit_is_refused(tmp_path, connections, values, message):
    with pytest.raises(InputError, match=rf"system\.ssd.*{message}"):
        stepped(ssd(tmp_path, connections, values))
