"""FMUs that come with C sources and no binary. The oracle is the same FMU with its binary."""

import io
import logging
import uuid
import zipfile

import fmpy
import numpy as np
import pytest
from rigs import DATA
from strangers import scenario_file, stranger

import orchestrator
from fmu_components.export.platforms import PLATFORMS, host
from orchestrator import InputError, Simulation
from orchestrator.master.compiling import compile_missing
from orchestrator.master.fmu import Fmu

SPRING = (DATA / "stranger.c").read_text().replace("-r[K] * r[X];", "-stiffer() * r[K] * r[X];", 1)
SPRING = f"double stiffer(void);\n{SPRING}"
"""Its force is multiplied by what another file gives."""
STIFFER = "double stiffer(void) { int unused; return 3.0; }\n"
HERE = host().folders(3)[0]


def source_fmu(folder, sources, listed=()):
    files = "".join(f'<File name="{name}"/>' for name in listed)
    with zipfile.ZipFile(stranger(folder / "a.fmu", "spring")) as archive:
        xml = archive.read("modelDescription.xml").decode()
    with zipfile.ZipFile(folder / "a.fmu", "w") as archive:
        with_list = xml.replace("/><UnitDef", f"><SourceFiles>{files}</SourceFiles></CoSimulation><UnitDef")
        archive.writestr("modelDescription.xml", with_list)
        for name, content in sources.items():
            archive.writestr(f"sources/{name}", content)
    return scenario_file(folder, "duration: 2 ms\ncomponents: {a: {fmu: a.fmu}}\ninputs: {a.x: 2}")


def force(path):
    with Simulation(path) as simulation:
        simulation.step()
        return simulation["a.force"]


def described(*configurations):
    return f'<fmiBuildDescription fmiVersion="3.0">{"".join(configurations)}</fmiBuildDescription>'


def configuration(*sets, platform=""):
    platform = platform and f'platform="{platform}"'
    return f'<BuildConfiguration modelIdentifier="stranger" {platform}>{"".join(sets)}</BuildConfiguration>'


def file_set(name, inner="", attributes=""):
    return f'<SourceFileSet {attributes}><SourceFile name="{name}"/>{inner}</SourceFileSet>'


ALL = '#include "spring.c"\n#include "lib/stiffer.c"\n'
PLAIN = {"spring.c": SPRING, "lib/stiffer.c": STIFFER}
LAYOUTS = {
    "as Windows lists them": (PLAIN | {"a.h": ""}, ["Spring.C", ".\\lib\\stiffer.c", "a.h"]),
    "all.c": (PLAIN | {"all.c": ALL}, ["all.c"]),
    "all.c beside its parts": (PLAIN | {"all.c": ALL}, ["all.c", *PLAIN]),
    "no list": (PLAIN | {"all.c": ALL}, []),
    "a file left off": (PLAIN | {"other_system.c": "#include <vxWorks.h>", "copy.c": SPRING}, ["spring.c"]),
    "a prefix": (PLAIN | {"spring.c": f"#define FMI2_FUNCTION_PREFIX Other_\n{SPRING}"}, PLAIN),
    "a header in a folder": (PLAIN | {"lib/stiffer.c": '#include "k.h"', "include/k.h": STIFFER}, PLAIN),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_source_files_of_fmi_2_compile(tmp_path, layout):
    assert force(source_fmu(tmp_path, *LAYOUTS[layout])) == -6


BY_DEFINITIONS = """#include "k.h"
#if defined(DEBUG) || !defined(FLAG)
#error
#endif
double stiffer(void) { return K * FACTOR * EXTRA * sizeof TEXT; }
"""
DEFINITIONS = """<PreprocessorDefinition name="FACTOR" value="(1 + 2)"/><PreprocessorDefinition name="FLAG"/>
<PreprocessorDefinition name="DEBUG" optional="true"/><PreprocessorDefinition name="TEXT" value='"-o x"'/>
<IncludeDirectory name="right"/><IncludeDirectory name="../../outside"/>"""


def with_build_description(folder, more=""):
    """Its force is -2 * 7 * 3 * 11 * 5."""
    sets = file_set("spring.c"), file_set("k.c", DEFINITIONS, 'compilerOptions="-D EXTRA=11 /Od -fplugin=x"')
    xml = described(configuration(file_set("absent.c")), configuration(*sets, platform=HERE))
    sources = {"spring.c": f"#ifdef FACTOR\n#error\n#endif\n{SPRING}", "k.c": BY_DEFINITIONS + more}
    headers = {"other/k.h": "#define K 0", "right/k.h": "#define K 7"}
    return source_fmu(folder, sources | headers | {"buildDescription.xml": xml})


def test_a_build_description_is_followed_and_the_same_sources_compile_once(tmp_path, caplog):
    caplog.set_level(logging.INFO, "orchestrator")
    mark = f"/* {uuid.uuid4()} */"
    for name in "first", "second":
        assert force(with_build_description(tmp_path / name, mark)) == -2310
    assert [each for each in caplog.messages if "a.fmu" in each] == [
        f"Compiling the sources of a.fmu for {HERE}, without its options /Od -fplugin=x. Later runs use the cache."
    ]


def only(*sets, **options):
    return PLAIN | {"buildDescription.xml": described(configuration(*sets, **options))}


@pytest.mark.parametrize(
    ("sources", "listed", "cause"),
    [
        ({"a.c": "int a;\nint b = c;\n"}, ["a.c"], f"for {HERE}: sources/a.c:2: use of undeclared identifier 'c'"),
        ({"a.c": '#include "tmwtypes.h"'}, ["a.c"], "sources/a.c:1: 'tmwtypes.h' file not found"),
        ({"spring.c": SPRING}, ["spring.c"], "sources/spring.c:1: stiffer is defined nowhere"),
        ({"a.c": STIFFER}, ["a.c"], "fmi2GetVersion is defined nowhere"),
        ({"a.c": STIFFER, "b.c": STIFFER}, ["a.c", "b.c"], "sources/a.c:1: stiffer is defined twice"),
        (PLAIN, ["../../beside.c"], "it lists the source '../../beside.c', which is not in the FMU"),
        (PLAIN, ["model.cpp"], "its source 'model.cpp' is not C"),
        (PLAIN | {"buildDescription.xml": "<a>"}, [], "buildDescription.xml cannot be read"),
        (only(platform="ppc-qnx"), [], f"no configuration of stranger for {HERE}; it has ppc-qnx"),
        (only(file_set("spring.c", '<PreprocessorDefinition name="A -o b"/>')), [], "line 1: 'A -o b' is no C macro"),
        ({"readme.txt": ""}, [], "a.fmu has no binaries/"),
    ],
)
def test_sources_that_cannot_be_compiled_get_one_error(tmp_path, capfd, sources, listed, cause):
    with pytest.raises(InputError, match=r"a\.fmu") as caught:
        Simulation(source_fmu(tmp_path, sources, listed))
    assert cause in str(caught.value)
    assert str(caught.value).count("\n") == 0
    assert capfd.readouterr() == ("", "")


def test_an_exported_ssp_holds_the_compiled_binary(tmp_path):
    path = source_fmu(tmp_path, *LAYOUTS["all.c"])
    path.write_text("duration: 2 ms\ncomponents: {a: {fmu: a.fmu, parameters: {x: 2}}}")
    orchestrator.export(path, out=tmp_path / "a.ssp")
    with zipfile.ZipFile(tmp_path / "a.ssp") as ssp, zipfile.ZipFile(io.BytesIO(ssp.read("resources/a.fmu"))) as fmu:
        assert {"sources/all.c", f"binaries/{host().folder}/stranger{host().suffix}"} <= set(fmu.namelist())
    assert np.all(orchestrator.run(tmp_path / "a.ssp")["a.force"] == -6)


def test_an_exported_fmu_holds_the_compiled_binary(tmp_path):
    path = source_fmu(tmp_path, *LAYOUTS["all.c"])
    orchestrator.export(path, out=tmp_path / "whole.fmu")
    assert fmpy.simulate_fmu(str(tmp_path / "whole.fmu"), stop_time=0.002, output=["a.force"])["a.force"][-1] == -6


@pytest.mark.tools
@pytest.mark.parametrize("platform", PLATFORMS.values(), ids=list(PLATFORMS))
def test_sources_compile_for_every_platform_without_their_prefix(tmp_path, platform):
    sources, _ = LAYOUTS["a prefix"]
    source_fmu(tmp_path, sources, ["spring.c"])
    fmu = Fmu(tmp_path / "a.fmu", tmp_path / "a")
    compile_missing(fmu, "stranger", platform, print)
    binary = (fmu.folder / "binaries" / platform.folder / f"stranger{platform.suffix}").read_bytes()
    assert binary.startswith({".so": b"\x7fELF", ".dll": b"MZ", ".dylib": b"\xca\xfe\xba\xbe"}[platform.suffix])
    assert b"fmi2DoStep\0" in binary
    assert b"Other_fmi2" not in binary
