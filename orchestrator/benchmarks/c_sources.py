"""How long the C sources of the main scenario take to compile and to step, against the binary beside them."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from fmu_components.core.errors import JounceError
from fmu_components.export.platforms import host
from fmu_components.export.tools import fmi_headers
from orchestrator.benchmarks.measurement import REPEATS, Measurement, running

_BUILDS = ("gcc -O2", "gcc -O3", "gcc -O2 -march=native", "clang -O2", "clang -O2 -march=native")
_CALLS, _STEPS_IN_A_CALL, _STEP = 30, 100, 0.001


def _compile(command: str, folder: Path, library: Path) -> float:
    """Returns the seconds that it took."""
    sources = sorted(folder.glob("sources/*.c"))
    began = time.perf_counter()
    arguments = ["-shared", "-fPIC", f"-I{fmi_headers()}", *map(str, sources), "-lm", "-o", str(library)]
    done = subprocess.run([*command.split(), *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        raise JounceError(f"{command} failed: {done.stderr.strip()}")
    return time.perf_counter() - began


def _mean_step(folder: Path, library: Path | None) -> float:
    """In µs of the processor's time. Without a `library` it is that of the FMU's own binary."""
    from fmpy import read_model_description
    from fmpy.fmi2 import FMU2Slave

    guid, path = read_model_description(folder).guid, library and str(library)
    fmu = FMU2Slave(guid=guid, unzipDirectory=str(folder), modelIdentifier="car", libraryPath=path)
    fmu.instantiate()
    fmu.enterInitializationMode()
    fmu.exitInitializationMode()
    began, span = time.thread_time(), _STEPS_IN_A_CALL * _STEP
    for call in range(_CALLS):
        fmu.doStep(call * span, span)
    taken = time.thread_time() - began
    fmu.freeInstance()
    return 1e6 * taken / (_CALLS * _STEPS_IN_A_CALL)


def c_sources() -> Iterator[Measurement]:
    from fmpy import extract

    with tempfile.TemporaryDirectory(prefix="jounce-bench-", ignore_cleanup_errors=True) as scratch:
        fmu, folder = Path(scratch, "car.fmu"), Path(scratch, "car")
        with running("export", "abs_braking", "--sources", "--out", fmu):
            pass
        extract(fmu, folder)
        yield Measurement("mean step of the binary", "µs", [_mean_step(folder, None) for _ in range(REPEATS)])
        for number, command in enumerate(_BUILDS):
            compiler = command.split()[0]
            if not shutil.which(compiler):
                yield Measurement(f"{command}: {compiler} is not on the PATH", "", [])
                continue
            library = Path(scratch, f"car{number}{host().suffix}")
            yield Measurement(f"{command}: compiling", "s", [_compile(command, folder, library)], 120.0)
            ratios = [_mean_step(folder, library) / _mean_step(folder, None) for _ in range(REPEATS)]
            yield Measurement(f"{command}: step, against the binary's", "", ratios, 2.0)
