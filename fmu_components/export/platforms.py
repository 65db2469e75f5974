"""The platforms an FMU can have binaries for."""

import importlib
import os
import platform
import struct
import sys
from typing import NamedTuple

BASELINE = "generic"
"""The oldest processor of its kind, on which no instruction can be missing."""
TUNED = "x86-64-v3"
_TUNED_FEATURES = ("X86_V3", "AVX512_SKX")
"""numpy's names for sets of instructions that each include it. Older versions know only the second."""


class Target(NamedTuple):
    """A system and a kind of processor."""

    triple: str
    zig: str
    is_tuned_only: bool = False
    """For a binary that never leaves a machine which runs the tuned kernels."""

    @property
    def cpus(self) -> tuple[str, ...]:
        """Those for which kernels are compiled. kernels.h chooses between them at run time."""
        if self.is_tuned_only:
            return (TUNED,)
        return (BASELINE, TUNED) if self.triple.startswith("x86_64") else (BASELINE,)


class Platform(NamedTuple):
    folder: str
    """Its name, which is also its folder under binaries/ in FMI 2.0."""
    suffix: str
    targets: tuple[Target, ...]
    """More than one make a universal binary."""

    def folders(self, fmi: int) -> list[str]:
        """Those under binaries/ that get its binary in this version of FMI."""
        system = {".so": "linux", ".dll": "windows", ".dylib": "darwin"}[self.suffix]
        tuples = [f"{target.triple.partition('-')[0]}-{system}" for target in self.targets]
        if fmi == 3:
            return tuples
        # FMI 2.0.5 names other processors than x86 as FMI 3.0 does, but on those FMPy still looks in the older folders.
        for_fmpy = ["linux64"] if system == "linux" and self == host() else []
        return list(dict.fromkeys([self.folder, *(each for each in tuples if not each.startswith("x86")), *for_fmpy]))


def linux(cpu: str) -> Platform:
    folder = "linux64" if cpu == "x86_64" else f"{cpu}-linux"
    return Platform(folder, ".so", (Target(f"{cpu}-unknown-linux-gnu", f"{cpu}-linux-gnu.2.17"),))


def _windows(cpu: str) -> Platform:
    return Platform("win64", ".dll", (Target(f"{cpu}-w64-windows-gnu", f"{cpu}-windows-gnu"),))


def _macos(*cpus: str) -> Platform:
    return Platform("darwin64", ".dylib", tuple(Target(f"{cpu}-apple-macosx11.0", f"{cpu}-macos.11.0") for cpu in cpus))


PLATFORMS = {
    each.folder: each for each in (linux("x86_64"), _windows("x86_64"), _macos("x86_64", "aarch64"), linux("aarch64"))
}


def host() -> Platform:
    cpu = {"amd64": "x86_64", "arm64": "aarch64"}.get(platform.machine().lower(), platform.machine())
    return {"win32": _windows(cpu), "darwin": _macos(cpu)}.get(sys.platform, linux(cpu))


def this_machine() -> Platform:
    """For the binaries of a run. They leave out the baseline kernels where dispatch.h would never choose those."""
    features = importlib.import_module("numpy._core._multiarray_umath").__cpu_features__
    wants_baseline = os.environ.get("JOUNCE_BASELINE", "")[:1] not in ("", "0")
    (target,) = host().targets
    if TUNED not in target.cpus or wants_baseline or not any(map(features.get, _TUNED_FEATURES)):
        return host()
    return host()._replace(targets=(target._replace(is_tuned_only=True),))


def universal(binaries: list[bytes]) -> bytes:
    """One Mach-O file that holds several, each on a page boundary of its own."""
    page_bits = 14
    header, body = struct.pack(">II", 0xCAFEBABE, len(binaries)), b""
    for binary in binaries:
        body += bytes(-len(body) % (1 << page_bits))
        cpu, subtype = struct.unpack_from("<II", binary, 4)
        header += struct.pack(">5I", cpu, subtype, (1 << page_bits) + len(body), len(binary), page_bits)
        body += binary
    return header.ljust(1 << page_bits, b"\0") + body
