"""FMUs that Jounce did not make, from tests/data/stranger.c, and the outside programs that tests use."""

import os
import shutil
import subprocess
import textwrap
import zipfile
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pytest
from rigs import DATA

import orchestrator
from fmu_components.core.cache import cached, digest
from fmu_components.export.platforms import host
from fmu_components.export.tools import compile_c

# name, causality, type, value reference, start
MODELS = {
    "relay": """u input Real 0 0; y output Real 1; gain parameter Real 2 1; steps output Real 3;
        last_step output Real 4; now output Real 5; crash_at parameter Real 6 1e9; end_at parameter Real 7 1e9;
        fail_at parameter Real 8 1e9; letters output Real 9; word parameter String 0 a; n input Integer 0 0;
        sum output Integer 1; N parameter Integer 2 0; on input Boolean 0 false; is_on output Boolean 1;
        inverts parameter Boolean 2 false; warn_at parameter Real 10 1e9; hang_at parameter Real 11 1e9;
        prints parameter Real 12 0; twice_gain calculatedParameter Real 13; started local Real 14""",
    "mass": "force input Real 0 0; x output Real 1 0; v output Real 2 0",
    "spring": "force output Real 0; x input Real 1 0; k parameter Real 3 1",
    "oscillator": """x output Real 1 0; v output Real 2 0; der(x) local Real 6; der(v) local Real 4;
        force input Real 0 0; k parameter Real 3 1; held output Real 5; period parameter Real 7 1e9;
        zeros output Integer 1; stop input Boolean 0 false""",
    "tire": """z input Real 0 0; vx input Real 1 0; omega input Real 2 0; Fx output Real 3; Fz output Real 4;
        My output Real 5; kappa output Real 6""",
}
MODELS["single"] = MODELS["relay"]
UNITS = {
    "mm": 'm="1" factor="0.001"',
    "m": 'm="1"',
    "bar": 'kg="1" m="-1" s="-2" factor="1e5"',
    "Pa": 'kg="1" m="-1" s="-2"',
    "degF": 'K="1" factor="0.5555555555555556" offset="255.3722222222222"',
    "K": 'K="1"',
    "rad/s": 's="-1"',  # as OpenModelica writes it
    "Hz": 's="-1" rad="1" factor="6.283185307179586"',  # as the standard's table has it
    "1/min": 's="-1" rad="1" factor="0.10471975511965977"',
    "degC": 'K="1" offset="273.15"',
}
QUIET = {"u": "none", "n": "none", "on": "none"}
"""The `connect` section that leaves a relay's inputs alone."""
STRANGE_UNITS = {"z": "mm", "vx": "km/h", "omega": "rpm", "Fx": "kN", "Fz": "kN", "My": "kN.m"}
STRANGE_TIRE = """
    extends: abs_braking
    components:
      abs: none
      tire:
        fmu: tire.fmu
        connect:
          z: hub.position.z
          vx: hub.velocity.x
          omega: hub.spin
          Fx: [load.force.x, force.x]
          Fz: [load.force.z, force.z]
          My: load.moment.y
    inputs:
      chassis.wheel.*.load.force.y: -3000 * chassis.wheel.*.hub.velocity.y
    """
"""The main scenario on four of the tire, which has those units."""


def program(name):
    """An outside program, from the PATH or from the setting JOUNCE_NAME. CI insists on them."""
    if found := os.environ.get(f"JOUNCE_{name.upper().replace('-', '_')}") or shutil.which(name):
        return found
    (pytest.fail if os.environ.get("JOUNCE_ALL_TOOLS") else pytest.skip)(f"{name} is not installed")


def built(source, platform, *flags):
    """A C file of tests/data, compiled once."""
    (target,), path = platform.targets, DATA / source
    name = f"tests/{digest(path.read_bytes(), target.zig)}{platform.suffix if flags else '.exe'}"
    return cached(name, lambda output: compile_c([*flags, str(path)], target, output))


def modelica_fmu(source):
    """OpenModelica's FMU of a .mo file. It is cached as other builds are, by its source and the compiler's version."""
    omc, name = Path(program("omc")), source.stem
    script = f'loadFile("{name}.mo"); buildModelFMU({name}, version="2.0", fmuType="me_cs", platforms={{"static"}});'

    def build(target):
        shutil.copy(source, target.parent)
        target.with_name("export.mos").write_text(script)
        environment = os.environ | {"PATH": f"{omc.parent}{os.pathsep}{os.environ['PATH']}"}
        subprocess.run([omc, "export.mos"], cwd=target.parent, env=environment, check=True, capture_output=True)
        target.with_name(f"{name}.fmu").rename(target)

    key = digest(str(omc), subprocess.check_output([omc, "--version"]), source.read_bytes(), script)
    return cached(f"tests/{key}.fmu", build)


def stranger(path, model, units=None, names=None, *, folder=None, extra=None, edit=lambda xml: xml):
    """Writes the FMU. `units` and `names` are by the variable's own name, and `extra` are further members."""
    units, lines = units or {}, []
    for name, causality, kind, reference, *start in map(str.split, MODELS[model].split(";")):
        attributes = [f'start="{each}"' for each in start] + [f'unit="{units[name]}"' for _ in {name} & units.keys()]
        attributes += [f'derivative="{len(lines) - 1}"'] * name.startswith("der(")
        head = f'name={quoteattr((names or {}).get(name, name))} valueReference="{reference}" causality="{causality}"'
        head += ' variability="fixed"' * causality.lower().endswith("parameter") + ' initial="exact"' * (
            causality == "output" and bool(start)
        )
        head += ' variability="discrete"' * (kind != "Real" and causality != "parameter")
        lines.append(f"<ScalarVariable {head}><{kind} {' '.join(attributes)}/></ScalarVariable>")
    interface = '<CoSimulation modelIdentifier="stranger" canHandleVariableCommunicationStepSize="true"'
    interface += ' canBeInstantiatedOnlyOncePerProcess="true"' * (model == "single")
    structure = ""
    if model == "oscillator":
        interface = '<ModelExchange modelIdentifier="stranger"'
        structure = '<Derivatives><Unknown index="3"/><Unknown index="4"/></Derivatives>'
    definitions = "".join(f'<Unit name="{name}"><BaseUnit {base}/></Unit>' for name, base in UNITS.items())
    xml = f"""<fmiModelDescription fmiVersion="2.0" modelName="{model}" guid="{model}" numberOfEventIndicators="1">
        {interface}/><UnitDefinitions>{definitions}</UnitDefinitions>
        <ModelVariables>{"".join(lines)}</ModelVariables><ModelStructure>{structure}</ModelStructure>
        </fmiModelDescription>"""
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("modelDescription.xml", edit(xml))
        archive.write(
            built("stranger.c", host(), "-shared"), f"binaries/{folder or host().folder}/stranger{host().suffix}"
        )
        for name, content in (extra or {}).items():
            archive.writestr(name, content)
    return path


def scenario_file(folder, text):
    (path := folder / "mine.yaml").write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def run_text(folder, text, **options):
    return orchestrator.run(scenario_file(folder, text), **options)


def alone(folder, slot, more="", model="relay", **options):
    """A run of one FMU, `a`."""
    stranger(folder / "a.fmu", model)
    return run_text(
        folder, f"duration: 0.1\nmatch_names: false\ncomponents:\n  a: {{fmu: a.fmu, {slot}}}\n{more}", **options
    )
