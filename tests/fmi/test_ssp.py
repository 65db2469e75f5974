"""SSP systems, written for libcosim and read from other tools."""

import io
import shutil
import zipfile
from pathlib import Path

import fmpy
import numpy as np
import pytest
from lxml import etree
from rigs import NO_ABS, export, jounce, simulate
from strangers import QUIET, scenario_file, stranger

import orchestrator

SCHEMAS = Path(fmpy.__file__).parent / "ssp" / "schema"
NAMESPACES = " ".join(
    f'xmlns:{prefix}="http://ssp-standard.org/SSP1/SystemStructure{name}"'
    for prefix, name in {
        "ssd": "Description",
        "ssc": "Common",
        "ssv": "ParameterValues",
        "ssm": "ParameterMapping",
    }.items()
)


class Cosim:
    def __init__(self, path):
        from libcosimpy.CosimExecution import CosimExecution
        from libcosimpy.CosimObserver import CosimObserver

        self.archive, self.execution = zipfile.ZipFile(path), CosimExecution.from_ssp_file(str(path))
        self.observer = CosimObserver.create_last_value()
        self.execution.add_observer(self.observer)

    def at(self, time, component, fmu, *names):
        assert self.execution.simulate_until(round(time * 1e9))
        description = fmpy.read_model_description(io.BytesIO(self.archive.read(f"resources/{fmu}.fmu")))
        references = {each.name: each.valueReference for each in description.modelVariables}
        index = self.execution.slave_index_from_instance_name(component)
        return self.observer.last_real_values(index, [references[name] for name in names])


def assert_valid(path):
    root = etree.fromstring(zipfile.ZipFile(path).read("SystemStructure.ssd"))
    etree.XMLSchema(file=SCHEMAS / "SystemStructureDescription.xsd").assertValid(root)
    for values in root.iterfind(".//{*}ParameterSet"):
        etree.XMLSchema(file=SCHEMAS / "SystemStructureParameterValues.xsd").assertValid(values)


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    return export(tmp_path_factory.mktemp("ssp") / "system.ssp", "--without", "abs")


def test_libcosim_stops_with_locked_wheels_within_two_per_cent(locked):
    assert_valid(locked)
    cosim = Cosim(locked)
    (braking,), (end, speed) = (
        cosim.at(2.5, "chassis", "chassis", "distance"),
        cosim.at(7, "chassis", "chassis", "distance", "speed"),
    )
    assert speed < 0.2
    assert end - braking == pytest.approx(simulate(NO_ABS).metrics["stopping_distance"], rel=0.02)


def test_jounce_reads_its_own_system_back(locked):
    again = orchestrator.run(locked, {"step": "1 ms", "duration": 4})
    assert np.array_equal(again["chassis.speed"], simulate(NO_ABS)["chassis.speed"][:4001])


def test_formulas_units_and_foreign_fmus_reach_libcosim(tmp_path):
    stranger(tmp_path / "mm.fmu", "relay", {"u": "mm", "y": "mm"})
    stranger(tmp_path / "m.fmu", "relay", {"u": "m", "y": "m"})
    path = scenario_file(
        tmp_path,
        f"""
        duration: 1
        step: 10 ms
        components:
          first: {{fmu: mm.fmu, connect: {QUIET}, parameters: {{gain: 2, N: 3, inverts: true, word: abc}}}}
          second: {{fmu: m.fmu, connect: {{u: first.y, n: first.sum, on: first.is_on}}}}
        inputs:
          first.u: {{replace: [[0, 0], [0.5, 3 mm]], add: 1e-3 * first.letters}}
        """,
    )
    assert_valid(export(tmp_path / "both.ssp", scenario=path))
    assert Cosim(tmp_path / "both.ssp").at(1, "second", "second", "y") == pytest.approx([0.012])
    again = orchestrator.run(tmp_path / "both.ssp")
    assert [again[f"second.{name}"][-1] for name in ("y", "sum", "is_on")] == pytest.approx([0.012, 3, 1])


def system(folder, content, experiment="", version="1.0", **files):
    """An archive with relays in mm, m, bar and Pa, and no vendor's annotations."""
    with zipfile.ZipFile(path := folder / "theirs.ssp", "w") as archive:
        head = f'<ssd:SystemStructureDescription version="{version}" name="x" {NAMESPACES}>'
        text = f'{head}\n<ssd:System name="top">{content}</ssd:System>{experiment}</ssd:SystemStructureDescription>'
        archive.writestr("SystemStructure.ssd", text)
        for unit in "mm", "m", "bar", "Pa":
            fmu = stranger(folder / "made.fmu", "relay", {"u": unit, "y": unit})
            archive.write(fmu, f"resources/in {unit}.fmu")
        for name, file in files.items():
            archive.writestr(f"resources/{name}.xml", file)
    return path


def component(name, unit, inner=""):
    return f'<ssd:Component name="{name}" source="resources/in%20{unit}.fmu">{inner}</ssd:Component>'


def connection(start, end, inner="", more=""):
    ends = [(side, *each.rpartition(".")[::2]) for side, each in (("start", start), ("end", end))]
    names = " ".join(
        f'{side}Element="{element}"' * bool(element) + f' {side}Connector="{name}"' for side, element, name in ends
    )
    return f"<ssd:Connection {names} {more}>{inner}</ssd:Connection>"


def elements(*parts):
    return f"<ssd:Elements>{''.join(parts)}</ssd:Elements>"


def wired(*connections):
    return f"<ssd:Connections>{''.join(connections)}</ssd:Connections>"


def parameter_set(values):
    rows = "".join(f'<ssv:Parameter name="{name}"><ssv:{value}/></ssv:Parameter>' for name, value in values.items())
    head = f'<ssv:ParameterSet version="1.0" name="v" {NAMESPACES}>'
    return f"{head}<ssv:Parameters>{rows}</ssv:Parameters></ssv:ParameterSet>"


def bound(values, more="", mapping=""):
    content = f"<ssd:ParameterValues>{parameter_set(values)}</ssd:ParameterValues>{mapping}"
    return (
        f"<ssd:ParameterBindings><ssd:ParameterBinding {more}>{content}</ssd:ParameterBinding></ssd:ParameterBindings>"
    )


def test_a_system_with_hyphens_and_no_annotations_runs_with_its_units_converted(tmp_path):
    elements = [
        component("end-of-line", "m"),
        component("step", "mm", bound({"u": 'Real value="0.25" unit="m"'})),
        component("pump", "bar", bound({"u": 'Real value="3"'})),
        component("gauge 1", "Pa"),
        component("raw", "Pa"),
    ]
    entry = '<ssc:MapEntry source="0" target="7"/>'
    connections = [
        connection("end-of-line.u", "step.y"),  # a connection has no direction of its own
        connection("pump.y", "gauge 1.u", '<ssc:LinearTransformation factor="2" offset="5"/>'),
        connection("pump.y", "raw.u", more='suppressUnitConversion="true"'),
        connection(
            "pump.sum",
            "raw.n",
            f"<ssc:IntegerMappingTransformation>{entry}</ssc:IntegerMappingTransformation>",
        ),
    ]
    content = (
        f"<ssd:Elements>{''.join(elements)}</ssd:Elements><ssd:Connections>{''.join(connections)}</ssd:Connections>"
    )
    path = system(tmp_path, content, '<ssd:DefaultExperiment startTime="2" stopTime="2.5"/>')
    assert jounce("run", path, "--out", tmp_path / "run").returncode == 0
    path.unlink()
    for result in orchestrator.load(tmp_path / "run"), orchestrator.run(tmp_path / "run" / "scenario.yaml"):
        assert [result[name][0] for name in ("end-of-line.y", "gauge 1.y", "raw.y", "raw.sum")] == pytest.approx(
            [0.25, 600005, 3, 7]
        )
        assert (result["time"][0], result["time"][-1], result["raw.now"][-1]) == pytest.approx((2, 2.5, 2.5))


def test_an_outer_binding_wins_and_connections_pass_through_subsystems(tmp_path):
    def connectors(**kinds):
        rows = "".join(
            f'<ssd:Connector name="{name}" kind="{kind}"><ssc:Real/></ssd:Connector>' for name, kind in kinds.items()
        )
        return f"<ssd:Connectors>{rows}</ssd:Connectors>"

    double = '<ssc:LinearTransformation factor="2"/>'
    inner = connectors(feed="input", k="parameter") + bound({"a.gain": 'Real value="5"', "k": 'Real value="7"'})
    own = bound({"gain": 'Real value="3"', "N": 'Integer value="4"'})
    inner += f"<ssd:Elements>{component('a', 'm', own)}{component('b', 'm')}</ssd:Elements>"
    inner += wired(connection("feed", "a.u", double), connection("a.y", "b.u"), connection("k", "b.gain"))
    mapping = """<ssd:ParameterMapping><ssm:ParameterMapping version="1.0">
        <ssm:MappingEntry source="p.level" target="u"><ssc:LinearTransformation offset="1"/></ssm:MappingEntry>
        </ssm:ParameterMapping></ssd:ParameterMapping>"""
    source = component("source", "mm", bound({"level": 'Real value="999"'}, 'prefix="p."', mapping))
    outer = '<ssd:ParameterBindings><ssd:ParameterBinding source="resources/outer.xml"/></ssd:ParameterBindings>'
    outer += f'<ssd:Elements><ssd:System name="sub">{inner}</ssd:System>{source}</ssd:Elements>'
    values = parameter_set({"sub.a.gain": 'Real value="11"', "nothing": 'Real value="1"'})
    result = orchestrator.run(system(tmp_path, outer + wired(connection("source.y", "sub.feed", double)), outer=values))
    assert (result["sub_b.y"][0], result["sub_a.sum"][0]) == pytest.approx((1 * 2 * 2 * 11 * 7, 4))
    assert "ignored: nothing" in " ".join(result.summary["notes"])


def test_units_are_converted_at_each_connector_on_the_way(tmp_path):
    """By hand: 2 hands and 0.1 m, each passed on with 1 hand added, are 0.3 m and 0.2 m."""
    hand = '<ssd:Units><ssc:Unit name="Hand"><ssc:BaseUnit m="1" factor="0.1"/></ssc:Unit></ssd:Units>'
    more = '<ssc:LinearTransformation offset="1"/>'
    connector = '<ssd:Connectors><ssd:Connector name="{}"><ssc:Real unit="Hand"/></ssd:Connector></ssd:Connectors>'
    inner = connector.format("feed") + f"<ssd:Elements>{component('a', 'mm')}</ssd:Elements>"
    inner += wired(connection("feed", "a.u"))
    content = connector.format("k")
    content += bound({"k": 'Real value="2"', "source.u": 'Real value="0.1"'})
    systems = "".join(f'<ssd:System name="{name}">{inner}</ssd:System>' for name in ("one", "two"))
    content += f"<ssd:Elements>{systems}{component('source', 'm')}</ssd:Elements>"
    content += wired(connection("k", "one.feed", more), connection("source.y", "two.feed", more))
    result = orchestrator.run(system(tmp_path, content, hand))
    assert (result["one_a.y"][0], result["two_a.y"][0]) == pytest.approx((0.3, 0.2))


def test_what_a_loop_feeds_steps_after_it(tmp_path):
    elements = "".join(component(name, "m") for name in "bac")
    connections = connection("a.sum", "c.n") + connection("c.sum", "a.n") + connection("c.steps", "b.u")
    content = f"<ssd:Elements>{elements}</ssd:Elements><ssd:Connections>{connections}</ssd:Connections>"
    assert list(orchestrator.run(system(tmp_path, content))["b.y"][:3]) == [0, 1, 2]


def test_libcosims_own_sample_runs(samples, tmp_path):
    """Its FMU is of FMI 1.0, so one of ours stands in. Of two bindings the later wins: 1.3 x 4 + 50."""
    folder = shutil.copytree(samples / "ssp" / "linear_transformation", tmp_path / "ssp" / "sample")
    stranger(tmp_path / "fmi1" / "identity.fmu", "relay", names={"u": "realIn", "y": "realOut"})
    assert orchestrator.run(folder / "SystemStructure.ssd")["identity2.realOut"] == pytest.approx(55.2)


TWO = f"<ssd:Elements>{component('a', 'm')}{component('b', 'Pa')}</ssd:Elements>"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{TWO}<ssd:Connections>{connection('a.y', 'b.u')}</ssd:Connections>", "b.u is in Pa, but a.y is in m"),
        (
            f"{TWO}<ssd:Connections>{connection('a.z', 'b.u')}</ssd:Connections>",
            "has no input, output or parameter 'z'",
        ),
        (f"{TWO}<ssd:Connections>{connection('c.y', 'b.u')}</ssd:Connections>", "there is no connector 'y' on 'c'"),
        (f"<ssd:Elements>{component('a', 'none')}</ssd:Elements>", "is missing"),
        ('<ssd:Elements><ssd:Component name="a" source="../made.fmu"/></ssd:Elements>', "lies outside the archive"),
        ('<ssd:Elements><ssd:Component name="a" source="file:///a.fmu"/></ssd:Elements>', "must be a relative path"),
        ("<ssd:Elements>" + component("a", "m", bound({"u": 'Real value="1,5"'})) + "</ssd:Elements>", "decimal point"),
        (
            "<ssd:Elements>" + component("a", "m", bound({"u": 'Real value="1" unit="s"'})) + "</ssd:Elements>",
            "value is in s",
        ),
        (f"{TWO}<ssd:Connections>{connection('a.u', 'b.u')}</ssd:Connections>", "exactly one must be an output"),
        ("<ssd:Elements>", "not valid XML"),
        (elements(component("a", "m", bound({"u": 'Real value="1" unit="ell"'}))), "'ell' is not defined"),
        (elements(component("a", "m", bound({"N": 'Enumeration value="firm"'}))), "N has no item 'firm'"),
        (TWO + wired(connection("a.y", "b.gain")), "the output a.y cannot drive a parameter"),
        (TWO + wired(connection("a.y", "b.u", more='startIndices="1"')), "'y' is a scalar, and has no element 1"),
    ],
    ids=range(14),
)
def test_a_wrong_system_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(orchestrator.InputError, match=rf"theirs.ssp/SystemStructure.ssd:2: .*{message}"):
        orchestrator.run(system(tmp_path, content))


def in_units(**units):
    rows = (
        f'<ssd:Connector name="{name}"><ssc:Float64 unit="{unit}"/></ssd:Connector>' for name, unit in units.items()
    )
    return f"<ssd:Connectors>{''.join(rows)}</ssd:Connectors>"


def test_an_ssp_2_system_runs_with_its_types_and_omsimulators_step(tmp_path):
    values = {"u": 'Float32 value="3" unit="[m]"', "N": 'UInt8 value="4"', "on": 'Boolean value="true"'}
    inner = in_units(feed="m") + elements(component("b", "m"))
    inner += wired(connection("feed", "b.u", more='startElement=""'))
    content = elements(component("a", "mm", bound(values)), f'<ssd:System name="sub">{inner}</ssd:System>')
    content += wired(connection("a.y", "sub.feed"))
    content += """<ssd:Annotations><ssc:Annotation type="org.openmodelica"><oms:SimulationInformation xmlns:oms="oms">
        <oms:FixedStepMaster stepSize="0.25"/></oms:SimulationInformation></ssc:Annotation></ssd:Annotations>"""
    result = orchestrator.run(system(tmp_path, content, version="2.0"))
    assert [result[name][-1] for name in ("sub_b.y", "a.sum", "a.is_on", "a.steps")] == pytest.approx([3, 4, 1, 4])
    assert not any("bare" in note for note in result.summary["notes"])


@pytest.mark.parametrize(("stated", "metres"), [("km", 1e4), ("Hand", 1), ("metres or so", 10)])
def test_the_unit_of_a_connector_holds_over_that_of_its_variable(tmp_path, stated, metres):
    hand = '<ssd:Units><ssc:Unit name="Hand"><ssc:BaseUnit m="1" factor="0.1"/></ssc:Unit></ssd:Units>'
    source = component("a", "m", in_units(y=stated) + bound({"u": 'Real value="10"'}))
    result = orchestrator.run(
        system(tmp_path, elements(source, component("b", "mm")) + wired(connection("a.y", "b.u")), hand)
    )
    assert result["b.y"][-1] == pytest.approx(metres)
    assert f"a.y is in m by its FMU and in {stated} by its connector" in " ".join(result.summary["notes"])


def test_calculated_parameters_and_local_variables_feed_inputs_and_parameters(tmp_path):
    """The relay refuses its gain after initialization. By hand: b gives 6 x 6, and c gives 2 x 6 x 1."""
    content = elements(component("c", "m"), component("b", "m"), component("a", "m", bound({"gain": 'Real value="3"'})))
    pairs = ("a.twice_gain", "b.u"), ("a.twice_gain", "b.gain"), ("b.twice_gain", "c.gain"), ("a.started", "c.u")
    path = system(tmp_path, content + wired(*(connection(*pair) for pair in pairs)))
    first = orchestrator.run(path, out=tmp_path / "run")
    for result in first, orchestrator.run(tmp_path / "run" / "scenario.yaml"):
        assert (result["b.y"][-1], result["c.y"][-1]) == (36, 12)


def test_a_bound_value_passes_the_mapping_of_its_connection(tmp_path):
    connector = '<ssd:Connectors><ssd:Connector name="p" kind="parameter"/></ssd:Connectors>'
    entry = '<ssc:MapEntry source="1" target="5"/>'
    mapping = f"<ssc:IntegerMappingTransformation>{entry}</ssc:IntegerMappingTransformation>"
    content = connector + bound({"p": 'Integer value="1"'}) + elements(component("a", "m"))
    assert orchestrator.run(system(tmp_path, content + wired(connection("p", "a.N", mapping))))["a.sum"][0] == 5


def test_a_relative_quantity_stays_one_through_a_subsystems_connector(tmp_path):
    def relative(xml):
        return xml.replace('unit="degC"', 'unit="degC" relativeQuantity="true"')

    a = stranger(tmp_path / "a.fmu", "relay", {"y": "degC"}, edit=relative).read_bytes()
    b = stranger(tmp_path / "b.fmu", "relay", {"u": "K"}).read_bytes()
    ten = bound({"u": 'Real value="10"'})
    source = f'<ssd:Component name="a" source="resources/a.xml">{ten}</ssd:Component>'
    inner = in_units(i="degC") + elements('<ssd:Component name="b" source="resources/b.xml"/>')
    subsystem = f'<ssd:System name="s">{inner}{wired(connection("i", "b.u"))}</ssd:System>'
    path = system(tmp_path, elements(source, subsystem) + wired(connection("a.y", "s.i")), a=a, b=b)
    assert orchestrator.run(path)["s_b.y"][-1] == pytest.approx(10)


def test_an_enumeration_is_bound_by_the_name_of_its_item(tmp_path):
    def with_modes(xml):
        items = '<Enumeration><Item name="soft" value="1"/><Item name="firm" value="7"/></Enumeration>'
        types = f'<TypeDefinitions><SimpleType name="Mode">{items}</SimpleType></TypeDefinitions><ModelVariables>'
        return xml.replace("<ModelVariables>", types).replace(
            '"fixed"><Integer', '"fixed"><Enumeration declaredType="Mode"'
        )

    fmu = stranger(tmp_path / "modes.fmu", "relay", edit=with_modes).read_bytes()
    values = bound({"N": 'Enumeration value="firm"'})
    content = elements(f'<ssd:Component name="a" source="resources/modes.xml">{values}</ssd:Component>')
    assert orchestrator.run(system(tmp_path, content, modes=fmu))["a.sum"][0] == 7


def test_a_sampled_component_stays_so_through_an_export(tmp_path):
    stranger(tmp_path / "a.fmu", "relay")
    slots = "{a: {fmu: a.fmu, step: 5 ms, sampled: true}, b: {fmu: a.fmu, step: 5 ms}}"
    path = scenario_file(tmp_path, f"duration: 0.01\nmatch_names: false\ncomponents: {slots}")
    assert_valid(export(tmp_path / "both.ssp", scenario=path))
    again = orchestrator.run(tmp_path / "both.ssp")
    assert (again["a.now"][1], again["b.now"][1]) == (0.005, 0)
