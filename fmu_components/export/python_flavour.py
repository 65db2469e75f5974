"""FMUs that run Python through pythonfmu: a component's kernels as they are, or a user's plain pythonfmu class."""

import importlib.metadata
import inspect
import json
import math
import re
import zlib
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from fmu_components.core.cache import digest, imported_files
from fmu_components.core.errors import InputError, Location
from fmu_components.core.scripts import SCRIPTS, users_code
from fmu_components.export.blueprint import Blueprint
from fmu_components.export.description import model_description
from fmu_components.export.documentation import documentation
from fmu_components.export.platforms import PLATFORMS, Platform, host

_PACKAGE = Path(__file__).parents[1]
_SLAVE = Path(__file__).with_name("python_slave.py")
_BINARIES = {"linux64": "libpythonfmu-export.so", "win64": "pythonfmu-export.dll"}
_NEEDS = "It needs Python 3.11 or later with numpy in the importing process, so use the native flavour in Simulink."
_ENTRY = """import ctypes
import os

from {package}.export.python_slave import slave_class

# pythonfmu runs this file for each instance, and each time gives up a reference to its globals that it never took.
ctypes.pythonapi.Py_IncRef(ctypes.py_object(globals()))
Slave = slave_class({source}, {name!r})
"""


def _code(owner: type, *, portable: bool) -> dict[str, bytes]:
    """The resources that lead pythonfmu to `owner`.

    A portable FMU carries the sources, under a package name of their own so that they clash with no installed Jounce.
    Any other runs the files where they are, so that breakpoints and tracebacks refer to them.
    """
    script, package, files = SCRIPTS.get(owner.__module__), "fmu_components", {}
    source = repr(str(script.files[0]) if script else owner.__module__)
    if portable:
        own = script.files if script else (Path(inspect.getfile(owner)),)
        ours = [_SLAVE, *(() if script else own)]
        ours += [file.with_name("__init__.py") for file in ours]
        sources = sorted({*ours, *(file for file in imported_files(*own, _SLAVE) if file.is_relative_to(_PACKAGE))})
        package = f"jounce_{digest(*(path.read_bytes() for path in sources))[:12]}"
        paths = {f"{package}/{path.relative_to(_PACKAGE).as_posix()}": path for path in sources}
        source = source.replace("fmu_components", package)
        if script:
            paths |= {f"script/{path.relative_to(own[0].parent).as_posix()}": path for path in own}
            source = f"os.path.join(os.path.dirname(__file__), 'script', {own[0].name!r})"
        files = {name: re.sub(rb"\bfmu_components\b", package.encode(), p.read_bytes()) for name, p in paths.items()}
    entry = _ENTRY.format(package=package, source=source, name=owner.__name__).encode()
    module = f"slave_{digest(entry, *files.values())[:12]}"
    return files | {f"{module}.py": entry, "slavemodule.txt": module.encode()}


def _pythonfmu(identifier: str, platforms: list[Platform]) -> dict[str, bytes]:
    installed, members = importlib.metadata.distribution("pythonfmu"), {}
    folder = Path(str(installed.locate_file("pythonfmu")))
    for platform in platforms:
        if platform.folder not in _BINARIES or platform != PLATFORMS[platform.folder]:
            raise InputError(f"pythonfmu has binaries for {' and '.join(_BINARIES)} on x86-64, not {platform.folder}")
        binary = folder / "resources" / "binaries" / platform.folder / _BINARIES[platform.folder]
        members[f"binaries/{platform.folder}/{identifier}{platform.suffix}"] = binary.read_bytes()
    members |= {f"resources/pythonfmu/{path.name}": path.read_bytes() for path in sorted(folder.glob("*.py"))}
    for file in installed.files or ():
        if file.name.startswith("LICENSE"):
            members["documentation/licenses/pythonfmu.txt"] = file.read_binary()
    return members | {"documentation/externalDependencies.txt": f"{_NEEDS}\n".encode()}


def python_fmu(blueprint: Blueprint, platforms: list[Platform] | None = None, *, portable: bool) -> dict[str, bytes]:
    """The members of an FMU with the native flavour's variables, units and state handling."""
    platforms = platforms or [host()]
    facts = {
        "guid": blueprint.guid,
        "names": [variable.name for variable in blueprint.variables],
        "failures": blueprint.failures,
        "fallbacks": [each._asdict() | {"input": each.input.slot} for each in blueprint.fallbacks],
        "max_step": blueprint.max_step if math.isfinite(blueprint.max_step) else None,
    }
    files = {
        "model.json": json.dumps(facts).encode(),
        "model.bin": blueprint.model.tobytes(),
        "start.bin": blueprint.start.tobytes(),
    }
    files["checksums.txt"] = " ".join(str(zlib.crc32(content)) for content in files.values()).encode()
    resources = _code(type(blueprint.prepared.component), portable=portable) | files
    return {
        "modelDescription.xml": model_description(blueprint, needs_python=True),
        "documentation/index.html": documentation(blueprint, platforms, _NEEDS),
        **{f"resources/{name}": content for name, content in resources.items()},
        **_pythonfmu(blueprint.identifier, platforms),
    }


def pythonfmu_class_fmu(owner: Any, platforms: list[Platform] | None = None, *, portable: bool) -> dict[str, bytes]:
    """The members of an FMU for a subclass of `pythonfmu.Fmi2Slave`, which describes itself."""
    path = SCRIPTS[owner.__module__].files[0]
    with users_code(path):
        slave = owner(instance_name=owner.__name__, resources=str(path.parent))
        xml = ElementTree.tostring(slave.to_xml(), encoding="UTF-8", xml_declaration=True)
    if not re.fullmatch(r"[A-Za-z_]\w*", slave.modelName, re.ASCII):
        raise InputError(f"the model's name '{slave.modelName}' must be a plain identifier", Location(path))
    resources = {f"resources/{name}": content for name, content in _code(owner, portable=portable).items()}
    return {"modelDescription.xml": xml, **resources, **_pythonfmu(slave.modelName, platforms or [host()])}
