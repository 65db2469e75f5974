import compileall
import gc
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import forks
import lark
import pytest
from hypothesis import settings
from rigs import ROOT, Rig, export

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Workers and subprocesses get bytecode even under PYTHONDONTWRITEBYTECODE, and idle BLAS threads do not spin."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    gc.set_threshold(100_000)
    if not hasattr(config, "workerinput"):
        for package in "fmu_components", "orchestrator":
            compileall.compile_dir(ROOT / package, quiet=2)


@pytest.fixture(scope="session", autouse=True)
def quick_helpers():
    """FMPy's grammar of names gets a faster parser, which accepts no more than its own, and runs step in forks."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lark, "Lark", partial(lark.Lark, parser="lalr"))
        if forks.CAN_FORK:
            patch.setattr("orchestrator.master.supervisor.subprocess", SimpleNamespace(Popen=forks.Stepper, PIPE=None))
        yield


@pytest.fixture(scope="session")
def samples():
    if not (folder := os.environ.get("JOUNCE_SAMPLES")):
        pytest.skip("JOUNCE_SAMPLES does not name a folder of public sample files")
    return Path(folder)


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """What build_fmus.py writes, for Linux and Windows."""
    folder = tmp_path_factory.mktemp("büild folder")
    command = [sys.executable, ROOT / "build_fmus.py", "--platform", "linux64,win64"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "dist"


@pytest.fixture(scope="session")
def car(tmp_path_factory):
    """The main scenario as one FMU."""
    return export(tmp_path_factory.mktemp("export") / "car.fmu")


@pytest.fixture(scope="session")
def plant(tmp_path_factory):
    """The same without its ABS, for every platform."""
    return export(tmp_path_factory.mktemp("export") / "plant.fmu", "--without", "abs", "--platform", "all")


@pytest.fixture
def rig(tmp_path):
    """Starts an .fmu file, or a prepared component as a native FMU."""
    made = []

    def start(source, **values):
        made.append(Rig(source, tmp_path / f"rig{len(made)}", values))
        return made[-1]

    yield start
    for each in made:
        each.fmu.freeInstance()
