"""Runs the programs of the build: our own compiler stages, and zig with its cache."""

import errno
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from fmu_components.core.cache import cache_folder, digest
from fmu_components.core.errors import BAD_KERNEL, BuildError, InputError
from fmu_components.export.platforms import Target

_DISK_FULL = re.compile(r"No space left|NoSpaceLeft|DiskQuota|quota exceeded|not enough space on the disk")


class KilledError(BuildError):
    """A program of the build ended without a word, so the code that it was given is not at fault."""


def run_module(arguments: list[str], environment: dict[str, str]) -> None:
    environment = (
        os.environ | environment | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "PYTHONIOENCODING": "utf-8"}
    )
    python, parent_watch = [sys.executable, "-P"], str(Path(__file__).with_name("parent_watch.py"))
    command, pipe = [*python, parent_watch, *python, "-m", *arguments], subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=subprocess.DEVNULL, stderr=pipe) as child:
        assert child.stderr
        said = child.stderr.read().decode(errors="replace").strip()
        code = child.wait()
    if code and _DISK_FULL.search(said):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if code and not said:
        raise KilledError(
            f"the compiler was stopped (exit code {code}), perhaps for lack of memory. Run again to go on."
        )
    if code == BAD_KERNEL:
        raise InputError(said)
    if code:
        raise BuildError(said)


def _listing(folder: Path) -> set[bytes]:
    """A digest of each file that zig takes on trust, with its name. Its manifests in h/ it checks and rewrites."""
    files = (file for part in "bo" for file in (folder / part).rglob("*") if file.is_file())
    return {digest(file.relative_to(folder).as_posix(), file.read_bytes()).encode() for file in files}


def fmi_headers() -> Path:
    """The folder of those that FMPy ships."""
    fmpy = importlib.util.find_spec("fmpy")
    assert fmpy and fmpy.origin
    return Path(fmpy.origin).parent / "c-code"


@cache
def fmi_functions(version: int) -> list[str]:
    """Their names, in the order of the header."""
    header = (fmi_headers() / f"fmi{version}Functions.h").read_text(encoding="utf-8")
    return re.findall(rf"#define\s+(fmi{version}\w+)\s+fmi{version}FullName", header)


def run_zig(arguments: list[str], kept: Path, scratch: Path) -> None:
    """`kept` is zig's cache. It writes all else to `scratch`."""
    folders = {"ZIG_GLOBAL_CACHE_DIR": kept, "ZIG_LOCAL_CACHE_DIR": scratch / f"{kept.name}-local", "TMPDIR": scratch}
    run_module(["ziglang", *arguments], {name: str(folder) for name, folder in folders.items()})


def compile_c(arguments: list[str], target: Target, output: Path, input_errors: re.Pattern[str] | None = None) -> None:
    """Run zig's C compiler, with the FMI headers. `output` lies in a scratch folder.

    zig keeps the C runtime that it has built. That is dropped if a file has changed, or if zig works only without it,
    which is not tried after a failure that matches `input_errors`.
    """
    from filelock import FileLock

    flags = ["-target", target.zig, "-O2", "-s", "-Wall", "-Werror", f"-I{fmi_headers()}"]

    def run(kept: Path) -> None:
        run_zig(["cc", *flags, *arguments, "-lm", "-o", str(output)], kept, output.parent)

    folder = cache_folder() / "zig"
    sums = folder / "sums"
    with FileLock(f"{folder}.lock"):
        for spent in "tmp", "z":  # what a killed zig has left, and the parsed sources of its runtime
            shutil.rmtree(folder / spent, ignore_errors=True)
        if not (sums.exists() and (known := {*sums.read_bytes().split()}) and known <= _listing(folder)):
            shutil.rmtree(folder, ignore_errors=True)
        try:
            run(folder)
        except KilledError:
            raise
        except BuildError as error:
            if input_errors and input_errors.search(str(error)):
                raise
            run(output.parent / "afresh")
            shutil.rmtree(folder, ignore_errors=True)
        else:
            sums.write_bytes(b"\n".join(sorted(_listing(folder))))
