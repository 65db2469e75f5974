"""C source FMUs, built as their targets build them, against the binaries beside them."""

import re
import shutil
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fmpy
import numpy as np
import pytest
from fmpy.build import build_platform_binary
from fmpy.validation import validate_fmu
from rigs import DATA, build_fmus, export, jounce
from strangers import program

import orchestrator
from fmu_components.core.cache import cached, digest
from fmu_components.core.component import Prepared
from fmu_components.core.declaration import Struct
from fmu_components.core.errors import InputError
from fmu_components.core.scripts import load_script
from fmu_components.export.blueprint import blueprint_of
from fmu_components.export.c_source import folder as sources_folder
from fmu_components.export.kind import FmuKind
from fmu_components.export.package import native_fmu, write_archive
from fmu_components.export.platforms import host
from fmu_components.export.tools import compile_c, fmi_headers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the compilers' flags are those of Linux")
STRICT = ["-std=c99", "-pedantic", "-Wall", "-Werror", "-Wno-strict-prototypes"]
"""The exception is for the header of FMI 3.0 itself."""


class Unpacked:
    def __init__(self, fmu, folder):
        self.folder, self.description = Path(fmpy.extract(fmu, folder)), fmpy.read_model_description(fmu)
        self.name = (self.description.coSimulation or self.description.modelExchange).modelIdentifier
        (self.binary,) = self.folder.glob("binaries/*/*")
        self.sources = sorted(self.folder.glob("sources/*.c"))

    def strip(self):
        """Leaves what a target takes."""
        self.binary.unlink()
        shutil.rmtree(self.folder / "resources")

    def objects(self, *command):
        def compile_one(source):
            subprocess.run([*command, f"-I{fmi_headers()}", "-c", source, "-o", source.with_suffix(".o")], check=True)
            return source.with_suffix(".o")

        with ThreadPoolExecutor(2) as pool:
            return list(pool.map(compile_one, self.sources))

    def build(self, compiler, *flags):
        self.strip()
        objects = self.objects(program(compiler), "-O2", "-fPIC", *flags)
        subprocess.run([program(compiler), "-shared", *objects, "-lm", "-o", self.binary], check=True)

    def build_with_zig(self):
        """Needs no outside program, and is cached."""
        key = digest(*(file.read_bytes() for file in sorted(self.folder.glob("sources/*"))))
        arguments = ["-shared", *STRICT, *map(str, self.sources)]
        self.strip()
        shutil.copy(cached(f"tests/{key}.so", lambda path: compile_c(arguments, host().targets[0], path)), self.binary)

    def simulate(self, **options):
        """A column for the time and for each output."""
        result = fmpy.simulate_fmu(str(self.folder), validate=False, **options)
        return np.column_stack([result[name] for name in result.dtype.names]), result


def gaps(ours, theirs):
    """The largest difference in each column, as a share of its peak."""
    return np.abs(ours - theirs).max(axis=0) / np.maximum(np.abs(theirs).max(axis=0), 1e-300)


@pytest.fixture(scope="module")
def plant_2(tmp_path_factory):
    return export(tmp_path_factory.mktemp("sources") / "plant.fmu", "--without", "abs", "--sources")


@pytest.fixture(scope="module")
def plant_3(tmp_path_factory):
    return export(tmp_path_factory.mktemp("sources") / "plant.fmu", "--without", "abs", "--sources", "--fmi", "3")


@pytest.fixture(scope="module")
def ordinary():
    return load_script(DATA / "ordinary_python.py").module.OrdinaryPython


def component_fmu(component, path, fmi):
    write_archive(path, native_fmu(blueprint_of(Prepared(component())).as_kind(FmuKind(fmi, sources=True))))
    return path


@pytest.mark.parametrize("plant", ["plant_2", "plant_3"])
def test_it_validates_lists_its_files_and_names_nothing_that_a_target_lacks(request, plant):
    fmu = request.getfixturevalue(plant)
    assert validate_fmu(str(fmu)) == []
    archive = zipfile.ZipFile(fmu)
    texts = {Path(name).name: archive.read(name).decode() for name in archive.namelist() if re.search(r"\.[ch]$", name)}
    (configuration,) = fmpy.read_model_description(fmu).buildConfigurations
    (file_set,) = configuration.sourceFileSets
    assert sorted(file_set.sourceFiles) == sorted(name for name in texts if name.endswith(".c"))
    assert not any(name.startswith("fmi") for name in texts)
    code = "\n".join(text for name, text in texts.items() if name != "plant_data.c")
    headers = {"float.h", "math.h", "stdarg.h", "stddef.h", "stdint.h", "stdio.h", "stdlib.h", "string.h"}
    assert set(re.findall(r"#include <(.*)>", code)) <= headers
    assert not re.findall(r"fopen|getenv|asm|__attribute__|__atomic|__builtin|cpuid|pthread", code)
    assert "kB of stack" in archive.read("documentation/index.html").decode()


def test_a_users_kernel_gives_in_c_what_it_gives_in_python(ordinary, tmp_path):
    """FMPy finds the functions of FMI 3.0 though they are compiled with their prefix."""
    fmu = Unpacked(component_fmu(ordinary, tmp_path / "own.fmu", 3), tmp_path / "own")
    fmu.build_with_zig()
    inputs = np.zeros(300, dtype=[("time", float), ("x", float), ("y", float)])
    inputs["time"] = np.arange(len(inputs))
    inputs["x"], inputs["y"] = np.random.default_rng(0).uniform(-4.0, 4.0, (2, len(inputs)))
    _, result = fmu.simulate(input=inputs, stop_time=len(inputs), output_interval=1.0)
    python = ordinary()
    for (_, python.x, python.y), row in zip(inputs.tolist(), result[1:], strict=True):
        python.step(Struct(), 1.0)
        for name in result.dtype.names[1:]:
            assert row[name] == pytest.approx(getattr(python, name), rel=1e-12), (name, python.x, python.y)


def test_sources_with_another_guid_are_refused(ordinary, tmp_path, capfd):
    fmu = Unpacked(component_fmu(ordinary, tmp_path / "own.fmu", 3), tmp_path / "own")
    fmu.build_with_zig()
    fmu.description.guid = "{another}"
    with pytest.raises(Exception, match="instantiate"):
        fmu.simulate(model_description=fmu.description)
    assert "C sources do not match the GUID" in "".join(capfd.readouterr())


def test_what_sources_cannot_hold_is_refused_with_the_way_out(tmp_path, monkeypatch):
    out = tmp_path / "car.fmu"
    done = jounce("export", "two_track", "--sources", "--flavour", "python", "--out", out)
    assert done.returncode == 2 and "always native" in done.stderr
    done = build_fmus("two_track", "--sources", "--flavour", "python", "--out", tmp_path)
    assert done.returncode == 2 and "without C sources" in done.stderr
    monkeypatch.setattr(sources_folder, "MOST_DATA", 1_000_000)
    with pytest.raises(InputError, match=r"can hold 1 MB of model data, and car has 1\.\d MB; take a shorter"):
        orchestrator.export("abs_braking", out=out, sources=True)
    assert not list(tmp_path.iterdir())


def test_an_identifier_that_is_no_name_in_c_is_refused(ordinary, tmp_path, monkeypatch):
    monkeypatch.setattr(ordinary, "identifier", "my-abs")
    with pytest.raises(InputError, match=r"'my-abs' begins the names of the C functions.*ASCII letters"):
        component_fmu(ordinary, tmp_path / "own.fmu", 2)


@pytest.mark.tools
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_a_plant_with_unwired_inputs_compiles_without_warnings_and_gives_the_binarys_bits(plant_2, tmp_path, compiler):
    native, built = Unpacked(plant_2, tmp_path / "native"), Unpacked(plant_2, tmp_path / "built")
    built.build(compiler, *STRICT)
    zeros = {each.name: 0.0 for each in built.description.modelVariables if each.causality == "input"}
    options = {"start_values": zeros, "stop_time": 7.0, "output_interval": 0.01}
    ours, result = built.simulate(**options)
    assert result["chassis.speed"][-1] < 0.1
    assert np.array_equal(ours, native.simulate(**options)[0])


@pytest.mark.tools
@pytest.mark.parametrize(
    ("scenario", "options"),
    [
        ("truck_lane_change", ["--fmi", "3"]),
        ("two_track", ["--interface", "model_exchange"]),
    ],
)
def test_fmpys_own_compile_step_gives_the_binarys_bits(tmp_path, scenario, options):
    program("cmake")
    fmu = export(tmp_path / "model.fmu", "--sources", *options, scenario=scenario)
    native, built = Unpacked(fmu, tmp_path / "native"), Unpacked(fmu, tmp_path / "built")
    built.strip()
    build_platform_binary(built.folder)
    ours, theirs = (each.simulate(stop_time=3.0, output_interval=0.01)[0] for each in (built, native))
    assert np.ptp(ours[:, 1:], axis=0).max() > 1.0
    assert np.array_equal(ours, theirs)


@pytest.mark.tools
def test_each_component_alone_gives_the_binarys_bits(tmp_path):
    done = build_fmus("two_track", "--sources", "--out", tmp_path / "dist")
    assert done.returncode == 0, done.stderr
    fmus = sorted((tmp_path / "dist").iterdir())
    assert len(fmus) >= 7
    for fmu in fmus:
        native, built = Unpacked(fmu, tmp_path / fmu.stem), Unpacked(fmu, tmp_path / f"{fmu.stem} built")
        built.build("clang", *STRICT)
        assert np.array_equal(*(each.simulate(stop_time=0.05)[0] for each in (built, native))), fmu.name


@pytest.mark.tools
def test_with_the_standards_header_fmi_2_has_its_prefix(ordinary, tmp_path):
    """FMPy's copy of the header leaves the prefix out. Here it gets the standard's macros back."""
    standard = """#define fmi2Paste(a, b) a##b
        #define fmi2PasteB(a, b) fmi2Paste(a, b)
        #define fmi2FullName(name) fmi2PasteB(FMI2_FUNCTION_PREFIX, name)"""
    header = (fmi_headers() / "fmi2Functions.h").read_text().replace("#define fmi2FullName(name) name", standard)
    fmu = Unpacked(component_fmu(ordinary, tmp_path / "own.fmu", 2), tmp_path / "own")
    (fmu.folder / "sources" / "fmi2Functions.h").write_text(header)
    listing = subprocess.check_output(["nm", "-gj", "--defined-only", *fmu.objects(program("gcc"), *STRICT)], text=True)
    symbols = re.findall(r"^\w+$", listing, re.MULTILINE)
    assert "OrdinaryPython_fmi2DoStep" in symbols
    assert all(symbol.startswith("OrdinaryPython_") for symbol in symbols)
    fmu.build("gcc", *STRICT)
    assert fmu.simulate(stop_time=0.01)[1]["cases"][-1] == 0.25


TARGETS = {
    "x86-64": ("gcc", []),
    "64-bit ARM": ("aarch64-linux-gnu-gcc", ["qemu-aarch64"]),
    "32-bit ARM": ("arm-linux-gnueabihf-gcc", ["qemu-arm"]),
}


@pytest.mark.tools
@pytest.mark.parametrize("target", TARGETS)
def test_fmus_link_into_one_program_and_keep_to_the_memory_that_they_state(plant_3, ordinary, tmp_path, target):
    """Two of them hold the same kernels. On ARM, the exp and pow of libm round differently now and then."""
    compiler, emulator = TARGETS[target]
    files = [plant_3, component_fmu(ordinary, tmp_path / "own.fmu", 3)]
    without = [f"--without={name}" for name in ("chassis", "tire", "damper", "abs")]
    files.append(export(tmp_path / "cart.fmu", "--sources", "--fmi", "3", *without, scenario="two_track"))
    fmus = [Unpacked(file, tmp_path / file.stem) for file in files]
    counted = [f"-D{name}=counted_{name}" for name in ("malloc", "calloc", "free")]
    objects = [each for fmu in fmus for each in fmu.objects(program(compiler), "-O2", "-Wall", "-Werror", *counted)]
    listed = "-DFMUS(EACH)=" + " ".join(f"EACH({fmu.name})" for fmu in fmus)
    link = ["-static", listed, f"-I{fmi_headers()}", DATA / "linked_host.c", *objects, "-lm", "-o", tmp_path / "host"]
    subprocess.run([program(compiler), *link], check=True)
    steps, arguments = 60, []
    for fmu in fmus:
        arguments += [fmu.description.guid, str(len(fmu.description.modelVariables) - 1)]
    command = [*map(program, emulator), tmp_path / "host", str(steps), "0.05", *arguments]
    lines = subprocess.check_output(command, text=True).splitlines()

    for number, fmu in enumerate(fmus):
        *rows, needs = lines[number * (steps + 2) : (number + 1) * (steps + 2)]
        outputs = [each.valueReference for each in fmu.description.modelVariables if each.causality == "output"]
        native = fmu.simulate(stop_time=0.05 * steps, output_interval=0.05)[0][:, 1:]
        assert gaps(np.loadtxt(rows)[:, outputs], native).max() <= (1e-8 if emulator else 0.0)
        stack, at_instantiation, later = map(int, needs.split())
        stated = re.search(r"instance takes (\d+) kB", (fmu.folder / "documentation" / "index.html").read_text())
        assert 1000 < stack < sources_folder.STACK
        assert (at_instantiation / 1e3, later) == (pytest.approx(int(stated[1]) - 1, abs=1), 0)
