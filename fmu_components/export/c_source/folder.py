"""The sources folder of an FMU: the binary's hand-written C, the translated kernels and the model data.

A header of this package stands in for the binary's header of the same name. Each file that is compiled, and each
symbol that is not static, begins with the model identifier, so that several FMUs link into one program.
"""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from lxml import etree

from fmu_components.core.cache import cached, digest, source_digest
from fmu_components.core.errors import InputError, Location
from fmu_components.export.blueprint import Blueprint
from fmu_components.export.c_source.constants import word_array
from fmu_components.export.kind import CO_SIMULATION, FmuKind
from fmu_components.export.native import HEADER_FOLDERS, Kernels, Library
from fmu_components.export.resource import resource_file
from fmu_components.export.tools import fmi_functions, run_module
from fmu_components.reading.options import at_option, option

MOST_DATA = 32_000_000
"""In bytes. The compiler's time and memory grow with them."""
STACK = 32_000
"""In bytes: more than any built-in component takes, if compiled with optimisation."""
_HERE = Path(__file__).parent
_DATA = "model_words"
"""As model_file.h declares them."""
_OWN_INCLUDE = re.compile(r'^#include "(?!fmi\dFunctions)(\w+\.h)"', re.MULTILINE)
_SHARED_FUNCTION = re.compile(r"^(?!static )\w[\w *]*[ *](?!fmi\d)(\w+)\([^;{]*\) \{", re.MULTILINE)


@cache
def _translator() -> str:
    return source_digest(_HERE / "translator.py")


def _translated(kernels: Kernels) -> str:
    def translate(path: Path) -> None:
        bitcode = kernels.bitcode()
        try:
            run_module(["fmu_components.export.c_source.translator", str(bitcode), str(path)], {})
        except InputError as error:
            way_out = f"Write that part another way, or export without {option('sources')}."
            raise InputError(f"{error}. {way_out}", Location(kernels.module)) from None

    return cached(f"kernels/{digest(kernels.key, _translator())}.c", translate).read_text(encoding="ascii")


def _hand_written(library: Library) -> list[Path]:
    """Without the one that finds the model file."""
    return [file for file in library.c_files if file.name != "locate.c"]


def _all_kernels(library: Library) -> tuple[Kernels, ...]:
    return library.kernels, *library.members


def compiled_files(blueprint: Blueprint) -> list[str]:
    """The hand-written ones, those of the kernels, and that of the data."""
    stems = [file.stem for file in _hand_written(blueprint.library)]
    for number, kernels in enumerate(_all_kernels(blueprint.library)):
        owner = re.sub(r"\W", "", kernels.names[0].partition(".")[0], flags=re.ASCII)
        stems.append(f"{number}_{owner}")
    return [f"{blueprint.identifier}_{stem}.c" for stem in (*stems, "data")]


def _included(text: str) -> dict[str, str]:
    """The headers that it includes, directly or not."""
    found: dict[str, str] = {}
    waiting = _OWN_INCLUDE.findall(text)
    for name in waiting:
        if name not in found:
            file = next(folder / name for folder in (_HERE, *HEADER_FOLDERS) if (folder / name).exists())
            found[name] = file.read_text(encoding="utf-8")
            waiting += _OWN_INCLUDE.findall(found[name])
    return found


def _configuration(blueprint: Blueprint, hand_written: list[str]) -> str:
    name, fmi = blueprint.identifier, f"FMI{blueprint.kind.fmi}"
    symbols = [symbol for kernels in _all_kernels(blueprint.library) for symbol in kernels.symbols]
    symbols += [symbol for text in hand_written for symbol in _SHARED_FUNCTION.findall(text)]
    lines = [
        f"/* What sets the FMU {name} apart from others. */",
        *(f"#define {macro} {value}" for macro, value in blueprint.library.macros.items()),
        "",
        *(f"#define {symbol} {name}_{symbol}" for symbol in (*symbols, _DATA)),
        "",
        "/* The FMI functions have the standard's prefix, except in a DLL or dylib that CMake builds. */",
        f"#if !defined({fmi}_FUNCTION_PREFIX) && (defined(__ELF__) || !defined({name}_EXPORTS))",
        f"#define {fmi}_FUNCTION_PREFIX {name}_",
        "#define HAS_OWN_PREFIX",
        "#endif",
    ]
    return "\n".join(lines) + "\n"


def _defined_functions(kind: FmuKind) -> list[str]:
    """The header of FMI 2.0 lists those of both interfaces, then those of model exchange, then of co-simulation."""
    names = fmi_functions(kind.fmi)
    if kind.fmi == 3:
        return names
    exchange, simulation = names.index("fmi2EnterEventMode"), names.index("fmi2SetRealInputDerivatives")
    return names[:exchange] + names[simulation:] if kind.interface == CO_SIMULATION else names[:simulation]


def _plain_names(blueprint: Blueprint) -> str:
    fmi = blueprint.kind.fmi
    conditions = [f"defined({macro})" for macro in ("HAS_OWN_PREFIX", f"fmi{fmi}Paste", "__ELF__", "__PIC__")]
    conditions += [f"!defined({macro})" for macro in ("__PIE__", f"FMI{fmi}_OVERRIDE_FUNCTION_PREFIX")]
    lines = [
        "/* Where this may become a shared library, importers also find the functions without their prefix. */",
        f"#if {' && '.join(conditions)}",
    ]
    for name in _defined_functions(blueprint.kind):
        lines += [f"#undef {name}", f"#pragma weak {name} = {blueprint.identifier}_{name}"]
    return "\n".join(["", *lines, "#endif", ""])


def _build_description(blueprint: Blueprint) -> bytes:
    root = etree.Element("fmiBuildDescription", fmiVersion="3.0")
    configuration = etree.SubElement(root, "BuildConfiguration", modelIdentifier=blueprint.identifier)
    file_set = etree.SubElement(configuration, "SourceFileSet", language="C99")
    for name in compiled_files(blueprint):
        etree.SubElement(file_set, "SourceFile", name=name)
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))


def refuse_as_sources(blueprint: Blueprint) -> None:
    """If it is to have sources, and cannot."""
    if not blueprint.kind.sources:
        return
    if not (blueprint.identifier.isidentifier() and blueprint.identifier.isascii()):
        cause = f"'{blueprint.identifier}' begins the names of the C functions, and is no name in C"
        way_out = "give the component an `identifier` of ASCII letters, digits and underscores"
        raise InputError(f"{cause}; {way_out}", Location(blueprint.library.kernels.module))
    size = blueprint.model.nbytes + blueprint.start.nbytes
    if size > MOST_DATA:
        cause = f"C sources can hold {MOST_DATA / 1e6:g} MB of model data, and {blueprint.identifier} has"
        way_out = "take a shorter or coarser road, or export binaries alone"
        raise InputError(f"{cause} {size / 1e6:.1f} MB; {way_out}", at_option("sources"))


def needs(blueprint: Blueprint) -> str:
    """For the FMU's own documentation."""
    state = blueprint.start.nbytes + 8 * len(blueprint.fallbacks)
    exchanged = [each for each in blueprint.variables if each.causality != "parameter" and not each.state]
    instance = 2 * state + 8 * len(exchanged)
    return (
        "Its sources are C99 and need libm, a little-endian processor of 32 or 64 bits, and no file or thread. "
        f"They hold {len(resource_file(blueprint)) / 1e3:.0f} kB of constant data; the resources folder is only for "
        f"the binaries. An instance takes {instance / 1e3 + 1:.0f} kB from malloc when it is instantiated. After that "
        f"only a new saved state takes memory, {state / 1e3 + 0.5:.0f} kB each. Compiled with optimisation, Jounce's "
        f"own components take less than {STACK / 1e3:g} kB of stack. Do not compile them with -ffast-math."
    )


def source_members(blueprint: Blueprint) -> dict[str, bytes]:
    refuse_as_sources(blueprint)
    hand_written = [file.read_text(encoding="utf-8") for file in _hand_written(blueprint.library)]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        kernels = list(pool.map(_translated, _all_kernels(blueprint.library)))
    data = f"#include <stdint.h>\n\n{word_array(_DATA, resource_file(blueprint))}\n"
    configuration = f"{blueprint.identifier}_configuration.h"
    files = {configuration: _configuration(blueprint, hand_written)}
    for name, text in zip(compiled_files(blueprint), (*hand_written, *kernels, data), strict=True):
        ending = _plain_names(blueprint) if f'"fmi{blueprint.kind.fmi}Functions.h"' in text else ""
        files |= {name: f'#include "{configuration}"\n\n{text}{ending}', **_included(text)}
    members = {f"sources/{name}": text.encode() for name, text in files.items()}
    if blueprint.kind.fmi == 3:
        members["sources/buildDescription.xml"] = _build_description(blueprint)
    return members
