"""Builds and caches shared libraries: kernels compiled by numba, linked with one C file by zig."""

import importlib.metadata
import importlib.util
import inspect
import os
import platform
import subprocess
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from fmu_components.core.cache import cache_folder, cached, digest, source_digest
from fmu_components.core.component import Component
from fmu_components.core.errors import BuildError

_HERE = Path(__file__).parent


@dataclass(frozen=True)
class Platform:
    folder: str
    """The folder under binaries/ in an FMU."""
    suffix: str
    triple: str
    zig_target: str


def host() -> Platform:
    cpu = {"amd64": "x86_64", "arm64": "aarch64"}.get(platform.machine().lower(), platform.machine())
    return {
        "win32": Platform("win64", ".dll", f"{cpu}-w64-windows-gnu", f"{cpu}-windows-gnu"),
        "darwin": Platform("darwin64", ".dylib", f"{cpu}-apple-macosx11.0", f"{cpu}-macos"),
    }.get(sys.platform, Platform("linux64", ".so", f"{cpu}-unknown-linux-gnu", f"{cpu}-linux-gnu.2.17"))


@cache
def _tool_versions() -> str:
    return " ".join(importlib.metadata.version(tool) for tool in ("numba", "llvmlite", "ziglang"))


def _fmi_headers() -> Path:
    spec = importlib.util.find_spec("fmpy")
    assert spec and spec.origin
    return Path(spec.origin).parent / "c-code"


def _run(arguments: list[str], environment: dict[str, str]) -> None:
    done = subprocess.run(
        [sys.executable, "-m", *arguments], env=os.environ | environment, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise BuildError(f"the native build failed: {done.stderr.strip()}")


@dataclass(frozen=True)
class Library:
    """A shared library for the host. It depends on code alone, never on model data."""

    name: str
    entries: dict[str, str]
    """For each C symbol, its kernel as `module:name`."""
    c_file: Path
    folder: Path
    """Where the kernels' sources are."""

    @cached_property
    def key(self) -> str:
        return digest(source_digest(self.folder, _HERE), _tool_versions(), host().zig_target, repr(self.entries))

    @property
    def _cache_name(self) -> str:
        return f"binaries/{self.name}-{self.key}{host().suffix}"

    def is_built(self) -> bool:
        return (cache_folder() / self._cache_name).exists()

    def path(self) -> Path:
        """The built library, compiled now unless it is in the cache."""
        return cached(self._cache_name, self._build)

    def _build(self, target: Path) -> None:
        kernels = target.with_suffix(".o")
        entries = [f"{symbol}={reference}" for symbol, reference in self.entries.items()]
        _run(
            ["fmu_components.export.compiler", host().triple, str(kernels), *entries],
            {
                "NUMBA_OPT": "0",
                "NUMBA_CPU_NAME": "generic",
                "NUMBA_CPU_FEATURES": "",
                "NUMBA_DISABLE_JIT": "0",
                "NUMBA_BOUNDSCHECK": "0",
                "PYTHONPATH": os.pathsep.join(sys.path),
            },
        )
        flags = ["-shared", "-O2", "-s", "-fvisibility=hidden", "-Wall", "-Werror", f"-I{_fmi_headers()}"]
        sources = [f'-DJOUNCE_KEY="{self.key}"', str(self.c_file), str(kernels)]
        _run(
            ["ziglang", "cc", "-target", host().zig_target, *flags, *sources, "-lm", "-o", str(target)],
            {"ZIG_GLOBAL_CACHE_DIR": str(cache_folder() / "zig"), "ZIG_LOCAL_CACHE_DIR": str(target.parent)},
        )


def component_library(component: type[Component]) -> Library:
    prefix = f"{component.__module__}:{component.__qualname__}"
    entries = {f"jounce_{name}": f"{prefix}.{name}" for name in ("initialize", "step", "derive")}
    return Library(component.identifier, entries, _HERE / "fmi2.c", Path(inspect.getfile(component)).parent)


def build_missing(libraries: Iterable[Library], announce: Callable[[str], None]) -> None:
    """Build, side by side, the libraries that are not in the cache."""
    missing = {library.key: library for library in libraries if not library.is_built()}.values()
    if missing:
        announce(f"Compiling {', '.join(library.name for library in missing)}. Later runs use the cache.")
        with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
            list(pool.map(Library.path, missing))
