import compileall
import gc
import os
import subprocess
import sys
from ctypes import byref
from functools import partial
from pathlib import Path

import forks
import lark
import pytest
import shortcuts
from browsing import FLAGS, Visit
from filelock import FileLock
from fmpy import fmi2
from fmpy.logging import addLoggerProxy
from hypothesis import settings
from rigs import ROOT, Rig, export
from strangers import program
from threadpoolctl import threadpool_limits

from orchestrator.composition.memo import RESULTS
from orchestrator.composition.preparing import PREPARED
from orchestrator.readying import standby

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Workers and subprocesses get bytecode even under PYTHONDONTWRITEBYTECODE, and idle BLAS threads do not spin."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    gc.set_threshold(100_000)
    if not hasattr(config, "workerinput"):
        for package in "fmu_components", "orchestrator":
            compileall.compile_dir(ROOT / package, quiet=2)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The files of `results` and `view` are short, so with them at the end no worker waits long for another."""
    items.sort(key=lambda item: item.path.parent.name in ("results", "view"))
    for item in items:
        if {"chromium", "wine", "cross_dist", "cross_plant"} & set(item.fixturenames):
            item.add_marker("tools")


def pytest_collection_finish():
    """What the imports have made lasts, so the garbage collector need not look at it again."""
    gc.freeze()


PRINT_LOG = fmi2.fmi2CallbackLoggerTYPE(fmi2.printLogMessage)


@pytest.fixture(scope="session", autouse=True)
def quick_helpers():
    """FMPy's grammar of names gets a faster parser, which accepts no more than its own, and runs step in forks.

    The workers fill the cores, so their own linear algebra keeps to one thread. That of their subprocesses does not.
    """
    with pytest.MonkeyPatch.context() as patch, threadpool_limits(1):
        patch.setattr(lark, "Lark", partial(lark.Lark, parser="lalr"))
        shortcuts.take(patch.setattr)
        if forks.CAN_FORK:
            patch.setattr("orchestrator.master.supervisor.subprocess", forks.SUBPROCESS)
            patch.setattr("orchestrator.studies.process.subprocess", forks.SUBPROCESS)
        yield
        standby.dismiss()


@pytest.fixture(autouse=True)
def default_fmpy_logger():
    """FMPy has one logger of FMI 2.0 for the whole process, and goes on calling a test's own after that is gone."""
    yield
    addLoggerProxy(byref(fmi2.fmi2CallbackFunctions(logger=PRINT_LOG)))


@pytest.fixture(autouse=True)
def forget_what_was_patched(request):
    """What a process remembers from run to run holds only while the code stays the same."""
    is_patched = "monkeypatch" in request.fixturenames
    if is_patched:
        _forget()
    yield
    if is_patched:
        _forget()


def _forget():
    RESULTS.clear()
    PREPARED.clear()
    standby.dismiss()


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Gives a path that `make` has written, in whichever worker asked first."""
    own = tmp_path_factory.getbasetemp()
    (folder := (own if worker_id == "master" else own.parent) / "büild folder").mkdir(exist_ok=True)

    def made(name, make):
        with FileLock(folder / f"{name}.lock"):
            if not (done := folder / f"{name}.done").exists():
                make(folder / name)
                done.touch()
        return folder / name

    return made


@pytest.fixture(scope="session")
def samples():
    if not (folder := os.environ.get("JOUNCE_SAMPLES")):
        pytest.skip("JOUNCE_SAMPLES does not name a folder of public sample files")
    return Path(folder)


@pytest.fixture(scope="session")
def measured():
    if not (folder := os.environ.get("JOUNCE_MEASURED")):
        pytest.skip("JOUNCE_MEASURED does not name a folder of logs of real cars")
    return Path(folder)


def build_fmus(*options):
    command = [sys.executable, ROOT / "build_fmus.py", *options]
    return lambda path: subprocess.run(command, cwd=path.parent, check=True, capture_output=True)


@pytest.fixture(scope="session")
def dist(once):
    """What build_fmus.py writes."""
    return once("dist", build_fmus())


@pytest.fixture(scope="session")
def dist3(once):
    return once("dist3", build_fmus("--fmi", "3", "--out", "dist3"))


@pytest.fixture(scope="session")
def cross_dist(once):
    """The same for Linux and Windows."""
    return once("cross_dist", build_fmus("--platform", "linux64,win64", "--out", "cross_dist"))


@pytest.fixture(scope="session")
def car(once):
    """The main scenario as one FMU."""
    return once("car.fmu", export)


@pytest.fixture(scope="session")
def plant(once):
    """The same without its ABS."""
    return once("plant.fmu", lambda path: export(path, "--without", "abs"))


@pytest.fixture(scope="session")
def cross_plant(once):
    """That for every platform."""
    folder = once("cross", lambda path: export(path / "plant.fmu", "--without", "abs", "--platform", "all"))
    return folder / "plant.fmu"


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


@pytest.fixture(scope="module")
def chromium():
    """For one module, since playwright keeps an event loop in this thread, which other libraries mind."""
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def browser(chromium):
    """`browser.open(address)` gives a page. A console error, or a request that is not to loopback, fails the test."""
    yield (visit := Visit(chromium))
    visit.context.close()
    assert visit.problems == []
