"""Builds and caches shared libraries: kernels lowered by numba, optimised by LLVM and linked with C files by zig.

Each of the three stages is cached, so another platform needs no lowering and another set of kernels only a link.
"""

import contextlib
import importlib.metadata
import importlib.util
import inspect
import os
import pickle
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from fmu_components.core.cache import cached, digest, is_cached, source_digest
from fmu_components.core.component import Component, data_type
from fmu_components.core.declaration import fields, is_struct, item_type
from fmu_components.core.errors import BuildError, InputError, Location
from fmu_components.core.layout import offsets, slot_count
from fmu_components.core.scripts import SCRIPTS, Script
from fmu_components.export.kind import DEFAULT_KIND, FmuKind
from fmu_components.export.platforms import BASELINE, Platform, Target, this_machine, universal
from fmu_components.export.tools import KilledError, compile_c, run_module

_HERE = Path(__file__).parent
_NETWORK = _HERE.parent / "network"
HEADER_FOLDERS = (_HERE, _NETWORK)
_LOWERING = {
    "NUMBA_OPT": "0",
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CPU_FEATURES": "",
    "NUMBA_DISABLE_JIT": "0",
    "NUMBA_BOUNDSCHECK": "0",
    "OPENBLAS_NUM_THREADS": "1",
}
_UNDEFINED = re.compile("undefined symbol")


@cache
def _tools() -> str:
    versions = (importlib.metadata.version(tool) for tool in ("numba", "llvmlite", "ziglang"))
    return digest(*versions, source_digest(_HERE / "compiler.py", _HERE / "codegen.py"))


@dataclass(frozen=True)
class Kernels:
    """Kernels of one module that C can call."""

    module: str
    """Its name, or the path of a user's file."""
    names: tuple[str, ...]
    key: str

    @property
    def prefix(self) -> str:
        """A kernel's symbol is this, an underscore and the function's name."""
        return f"jounce_{self.key[:12]}"

    @property
    def symbols(self) -> list[str]:
        return [f"{self.prefix}_{name.rpartition('.')[2]}" for name in self.names]

    def bitcode(self) -> Path:
        return cached(f"kernels/{self.key}.bc", self._lower)

    def object_file(self, target: Target, cpu: str) -> Path:
        def emit(path: Path) -> None:
            bitcode = self.bitcode()
            suffix = "" if cpu == BASELINE else "_tuned"
            run_module(["fmu_components.export.codegen", str(bitcode), target.triple, cpu, suffix, str(path)], {})

        return cached(f"kernels/{self.key}-{target.zig}-{cpu}.o", emit)

    def _lower(self, path: Path) -> None:
        entries = [f"{symbol}={name}" for symbol, name in zip(self.symbols, self.names)]
        try:
            run_module(["fmu_components.export.compiler", str(path), self.module, *entries], _LOWERING)
        except InputError as error:
            raise error.replace(location=Location(self.module)) from None
        except BuildError as error:
            if isinstance(error, KilledError) or not self.module.endswith(".py"):
                raise
            way_out = "With `flavour: python` it runs uncompiled, and may use any Python."
            raise InputError(f"{error}\n{way_out}", Location(self.module)) from error


def _constants(script: Script) -> Iterator[bytes]:
    """The globals that compiling freezes into a kernel. A script may have computed them from a data file."""
    for module in (script.module, *script.helpers):
        for value in vars(module).values():
            if isinstance(value, int | float | tuple | np.ndarray | np.generic):
                with contextlib.suppress(Exception):  # what cannot be pickled cannot be compiled either
                    yield pickle.dumps(value)


def kernels_of(module: str, *names: str) -> Kernels:
    """The key covers a user's script with its imports and constants, or else the module with its imports."""
    if script := SCRIPTS.get(module):
        key = digest(source_digest(*script.files), _tools(), repr(names), *_constants(script))
        return Kernels(str(script.files[0]), names, key)
    file = Path(inspect.getfile(sys.modules[module]))
    return Kernels(module, names, digest(source_digest(file), _tools(), repr(names)))


def _lists(kind: Any, start: int = 0) -> Iterator[tuple[int, Any]]:
    """The slot and type of each list that a value holds in its own slots."""
    if kind is bytes or item_type(kind):
        yield start, kind
    elif is_struct(kind):
        for name, offset in offsets(kind).items():
            yield from _lists(fields(kind)[name], start + offset)


def _shape(kind: Any) -> list[int]:
    """For `lists_fit` in resource.h, which tells how it is written."""
    lists = [(slot, [-1, 0] if each is bytes else _shape(item_type(each))) for slot, each in _lists(kind)]
    return [slot_count(kind), len(lists), *(number for slot, item in lists for number in (slot, len(item), *item))]


@dataclass(frozen=True)
class Library:
    """A shared library. It depends on code alone, never on model data."""

    name: str
    kernels: Kernels
    c_files: tuple[Path, ...]
    members: tuple[Kernels, ...] = ()
    """Further kernels to link in. C gets their prefixes as the macro `MEMBERS(EACH)`."""
    windows_libraries: tuple[str, ...] = ()
    component: type[Component] | None = None
    """The owner of the kernels. C gets its layout as the macros `STATE_SHAPE` and `MODEL_SHAPE`."""
    defines: tuple[str, ...] = ()
    """Further macros, each with the value 1."""

    @cached_property
    def key(self) -> str:
        """The same for every platform."""
        headers = *sorted(_HERE.glob("*.h")), _NETWORK / "foreign.h", _HERE.parent / "assembly" / "binaries.h"
        files = (*self.c_files, *headers, Path(__file__), _HERE / "tools.py")
        return digest(*(each.key for each in (self.kernels, *self.members)), *(file.read_bytes() for file in files))

    def _cache_name(self, target: Target, suffix: str) -> str:
        return f"binaries/{self.key}-{target.zig}{'-tuned' if target.is_tuned_only else ''}{suffix}"

    def is_built(self, platform: Platform) -> bool:
        return all(is_cached(self._cache_name(each, platform.suffix)) for each in platform.targets)

    def _file(self, target: Target, suffix: str) -> Path:
        return cached(self._cache_name(target, suffix), lambda path: self._link(target, path))

    def path(self) -> Path:
        """The library for this machine, built now unless it is in the cache."""
        return self._file(this_machine().targets[0], this_machine().suffix)

    def binary(self, platform: Platform) -> bytes:
        binaries = [self._file(target, platform.suffix).read_bytes() for target in platform.targets]
        return universal(binaries) if len(binaries) > 1 else binaries[0]

    @property
    def macros(self) -> dict[str, str]:
        """What the C files need to know of the kernels."""
        members = " ".join(f"EACH({each.prefix})" for each in self.members)
        macros = {"JOUNCE_KEY": f'"{self.key}"', "KERNELS": self.kernels.prefix, "MEMBERS(EACH)": members}
        macros |= dict.fromkeys(self.defines, "1")
        if self.component:
            for name, kind in ("STATE", self.component), ("MODEL", data_type(self.component)):
                macros[f"{name}_SHAPE"] = ",".join(map(str, _shape(kind)))
        return macros

    def linked_files(self, target: Target) -> list[Path]:
        """The C files and the kernels' object files, which are built now unless they are in the cache."""
        objects = [each.object_file(target, cpu) for each in (self.kernels, *self.members) for cpu in target.cpus]
        return [*self.c_files, *objects]

    def _link(self, target: Target, path: Path) -> None:
        macros = [f"-D{name}={value}" for name, value in self.macros.items()]
        files = self.linked_files(target)
        flags = ["-shared", "-fvisibility=hidden", *(f"-I{folder}" for folder in HEADER_FOLDERS)]
        if target.is_tuned_only:
            flags.append("-DTUNED_ONLY")
        if "macos" in target.zig:
            flags += ["-install_name", f"@rpath/{path.name}"]
        libraries = [f"-l{name}" for name in self.windows_libraries if "windows" in target.zig]
        arguments = [*flags, *macros, *map(str, files), *libraries]
        if target.is_tuned_only and "linux" in target.zig:  # zig takes seconds to build its helpers, which few need
            with contextlib.suppress(BuildError):
                compile_c([*arguments, "-rtlib=none", "-Wl,-z,defs"], target, path, _UNDEFINED)
                return
        compile_c(arguments, target, path)


def component_kernels(component: type[Component]) -> Kernels:
    return kernels_of(component.__module__, *(f"{component.__name__}.{n}" for n in ("initialize", "step", "derive")))


def fmi_files(kind: FmuKind) -> tuple[Path, ...]:
    """The C files that give an FMU of this kind its FMI functions."""
    return _HERE / f"fmi{kind.fmi}.c", _HERE / "locate.c"


def component_library(component: type[Component], kind: FmuKind = DEFAULT_KIND) -> Library:
    return Library(component.identifier, component_kernels(component), fmi_files(kind), component=component)


def build_missing(libraries: Iterable[Library], platforms: list[Platform], announce: Callable[[str], None]) -> None:
    """Build, side by side, the libraries that are not in the cache."""
    unique = {library.key: library for library in libraries}.values()
    if not (jobs := [(each, platform) for platform in platforms for each in unique if not each.is_built(platform)]):
        return
    names, folders = (", ".join(dict.fromkeys(words)) for words in zip(*((a.name, b.folder) for a, b in jobs)))
    slow = " The first build for Windows takes a few minutes." if "win64" in folders else ""
    announce(f"Compiling {names} for {folders}.{slow} Later runs use the cache.")
    wanted = [(each, target) for a, b in jobs for target in b.targets for each in (*a.members, a.kernels)]
    objects = [(kernels, target, cpu) for kernels, target in reversed(wanted) for cpu in reversed(target.cpus)]
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        # A library builds its objects in turn. A thread that finds no library left helps with those, from the end.
        builds: list[Future[Any]] = [pool.submit(library.binary, platform) for library, platform in jobs]
        builds += [pool.submit(Kernels.object_file, *each) for each in objects]
        try:
            for build in builds:
                build.result()
        finally:
            pool.shutdown(cancel_futures=True)
