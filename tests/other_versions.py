"""FMUs of FMI 1.0 and 3.0 that Jounce did not make, from tests/data/stranger1.c and stranger3.c."""

import zipfile

import fmpy
from strangers import built, scenario_file

from fmu_components.export.platforms import host
from orchestrator import Simulation

TYPES = ("Float64", "Float32", "Int8", "UInt8", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", "Boolean")
ECHOES = "".join(
    f"""<{kind} name="{kind}_in" valueReference="{10 * index + 1}" causality="input" start="0"/>
    <{kind} name="{kind}_out" valueReference="{10 * index + 2}" causality="output"/>
    <{kind} name="{kind}_set" valueReference="{10 * index + 3}" causality="parameter" start="0"/>
    <{kind} name="{kind}_echo" valueReference="{10 * index + 4}" causality="output"/>"""
    for index, kind in enumerate(TYPES)
)
_N, _TWO = '<Dimension valueReference="110"/>', '<Dimension start="2"/>'
_CUBE = f'{_TWO}<Dimension start="3"/>{_TWO}'
SYSTEM = f"""
    <UInt64 name="n" valueReference="110" causality="structuralParameter" start="2" min="1" max="4"/>
    <Float64 name="A" valueReference="111" causality="parameter" start="-1 0 0 -2">{_N}{_N}</Float64>
    <Float64 name="B" valueReference="112" causality="parameter" start="1">{_N}{_TWO}</Float64>
    <Float64 name="u" valueReference="113" causality="input" start="3 4" declaredType="Length">{_TWO}
        <Alias name="push"/></Float64>
    <Float64 name="x" valueReference="114" causality="output" initial="exact" start="0" unit="m">{_N}
        <Alias name="position"/></Float64>
    <Float64 name="der(x)" valueReference="115" derivative="114">{_N}</Float64>
    <Float64 name="cube" valueReference="116" causality="parameter" variability="tunable"
        start="{" ".join(map(str, range(1, 13)))}">{_CUBE}</Float64>
    <Float64 name="cube_out" valueReference="117" causality="output">{_CUBE}</Float64>
    <Float64 name="end_at" valueReference="118" causality="parameter" start="1e9"/>
    <Float64 name="early" valueReference="119" causality="parameter" start="0"/>
    <Float64 name="letters" valueReference="120" causality="output"/>
    <Float64 name="resource" valueReference="121" causality="output"/>
    <Float64 name="crossings" valueReference="122" causality="output" variability="discrete"/>
    <Float64 name="minus_x" valueReference="123">{_N}</Float64>
    <Enumeration name="mode" valueReference="124" causality="parameter" declaredType="Mode" start="1"/>
    <Enumeration name="mode_out" valueReference="125" causality="output" declaredType="Mode"/>
    <Float64 name="warn_at" valueReference="126" causality="parameter" start="1e9"/>
    <Float64 name="indicator" valueReference="127"/>
    <Float64 name="ticks" valueReference="128" causality="output" variability="discrete"/>
    <String name="words" valueReference="129" causality="parameter">{_TWO}
        <Start value="a b"/><Start value="c"/></String>
    """
_FLAGS = 'modelIdentifier="three" canGetAndSetFMUState="true" canSerializeFMUState="true"'
CO_SIMULATION = f'<CoSimulation {_FLAGS} canHandleVariableCommunicationStepSize="true"/>'
MODEL_EXCHANGE = f"<ModelExchange {_FLAGS}/>"


def _write(path, xml, source, binary):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("modelDescription.xml", xml)
        archive.write(built(source, host(), "-shared"), f"binaries/{binary}{host().suffix}")
        archive.writestr("resources/number.txt", "42.5")
    return path


def fmi_3(path, variables=SYSTEM, interfaces=MODEL_EXCHANGE + CO_SIMULATION, folder=fmpy.platform_tuple):
    image = '<BinaryType name="Image" mimeType="image/png"/>'  # FMPy alone cannot read it
    structure = '<ContinuousStateDerivative valueReference="115"/><EventIndicator valueReference="127"/>'
    xml = f"""<fmiModelDescription fmiVersion="3.0" modelName="three" instantiationToken="three">{interfaces}
        <UnitDefinitions><Unit name="m"><BaseUnit m="1"/></Unit><Unit name="mm"><BaseUnit m="1" factor="0.001"/></Unit>
        </UnitDefinitions><TypeDefinitions><Float64Type name="Length" unit="mm"/><ClockType name="Tick"/>
        {image if "Image" in variables else ""}
        <EnumerationType name="Mode"><Item name="comfort" value="1"/><Item name="sport" value="5"/></EnumerationType>
        </TypeDefinitions><ModelVariables><!-- a comment -->
        <Float64 name="time" valueReference="0" causality="independent"/>{variables}</ModelVariables>
        <ModelStructure>{structure if SYSTEM in variables else ""}</ModelStructure></fmiModelDescription>"""
    return _write(path, xml, "stranger3.c", f"{folder}/three")


def _scalars(table):
    """Each line has a name, a type, a value reference, the variable's attributes and, after a bar, its type's."""
    for line in table.strip().splitlines():
        head, _, typed = line.partition("|")
        name, kind, reference, *attributes = head.split()
        variable = f'name="{name}" valueReference="{reference}" {" ".join(attributes)}'
        yield f"<ScalarVariable {variable}><{kind} {typed}/></ScalarVariable>"


_LAG = """
    u Real 0 causality="input" | start="0" declaredType="Length"
    minus_u Real 0 causality="input" alias="negatedAlias" | declaredType="Length"
    y Real 1 causality="output" | unit="m"
    same_y Real 1 causality="output" alias="alias" | unit="m"
    minus_y Real 1 causality="output" alias="negatedAlias" | unit="m"
    gain Real 2 variability="parameter" | start="2"
    minus_gain Real 2 variability="parameter" alias="negatedAlias"
    lag Real 3 causality="input" variability="parameter" | start="0.02" fixed="true"
    resource Real 4 causality="output" variability="parameter"
    fail_at Real 5 variability="parameter" | start="1e9"
    unused Real 4294967295 causality="none" variability="constant" | start="1"
    n Integer 0 causality="input" variability="discrete" | start="0"
    sum Integer 1 causality="output" variability="discrete"
    minus_sum Integer 1 causality="output" variability="discrete" alias="negatedAlias"
    mode Enumeration 2 variability="parameter" | declaredType="Mode" start="1"
    a Boolean 0 causality="input" variability="discrete" | start="false"
    b Boolean 1 causality="input" variability="discrete" | start="false"
    a_out Boolean 2 causality="output" variability="discrete"
    b_out Boolean 3 causality="output" variability="discrete"
    not_b Boolean 3 causality="output" variability="discrete" alias="negatedAlias"
    """
_TIRE = """
    z Real 0 causality="input" | start="0" unit="mm"
    vx Real 1 causality="input" | start="0" unit="km/h"
    omega Real 2 causality="input" | start="0" unit="rpm"
    Fx Real 3 causality="output" | unit="kN"
    Fz Real 4 causality="output" | unit="kN"
    My Real 5 causality="output" | unit="kN.m"
    """


def fmi_1(path, model="lag", *, co_simulation=True):
    once = str(model == "single").lower()
    implementation = f"""<Implementation><CoSimulation_StandAlone><Capabilities
        canHandleVariableCommunicationStepSize="true" canBeInstantiatedOnlyOncePerProcess="{once}"/>
        </CoSimulation_StandAlone></Implementation>"""
    xml = f"""<fmiModelDescription fmiVersion="1.0" modelName="old" modelIdentifier="old" guid="{model}"
        numberOfContinuousStates="1" numberOfEventIndicators="0">
        <TypeDefinitions><Type name="Length"><RealType unit="mm"/></Type><Type name="Mode"><EnumerationType>
        <Item name="comfort"/><Item name="sport"/></EnumerationType></Type></TypeDefinitions>
        <ModelVariables>{"".join(_scalars(_TIRE if model == "tire" else _LAG))}</ModelVariables>
        {implementation if co_simulation else ""}</fmiModelDescription>"""
    return _write(path, xml, "stranger1.c", f"{fmpy.platform}/old")


def scenario(folder, slot="", more=""):
    """Of 0.1 s, with a.fmu as `a`."""
    return scenario_file(folder, f"duration: 0.1\nmatch_names: false\ncomponents:\n  a: {{fmu: a.fmu, {slot}}}\n{more}")


def stepped(path, overrides=None):
    """The whole run, in this process."""
    with Simulation(path, overrides) as simulation:
        simulation.step(10**9)
        return simulation.result()
