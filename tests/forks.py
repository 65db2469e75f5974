"""Processes that are forked from one that has done the imports, which would otherwise take a third of the suite's time.

Each is still a process of its own, and starts from a state that no test has touched. The tests that use `rigs.JOUNCE`
start the command and its stepping process as a user does.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from unittest import mock

CAN_FORK = sys.platform == "linux"


@cache
def _server():
    from multiprocessing import forkserver

    forkserver.set_forkserver_preload(["__main__", __name__, "preloaded"])
    with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(filter(None, sys.path))):
        forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")


def _run_module(name, arguments, cwd, environment, stdin, outputs):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    if stdin:
        os.dup2(stdin.fileno(), sys.stdin.fileno())
    for number, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = [name, *arguments]
    runpy.run_module(name, run_name="__main__", alter_sys=True)


def _start(name, arguments, cwd, environment, stdin=None, outputs=()):
    job = name, arguments, Path(cwd or ".").absolute(), dict(environment), stdin, outputs
    (process := _server().Process(target=_run_module, args=job)).start()
    return process


def run_module(name, arguments, cwd):
    """As `subprocess.run` of `python -m`, with its output captured as text."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        (process := _start(name, arguments, cwd, os.environ, outputs=outputs)).join(timeout=1200)
        if process.is_alive():
            process.kill()
            raise TimeoutError(f"{name} {arguments} did not end")
        return subprocess.CompletedProcess(arguments, process.exitcode, *(path.read_text() for path in outputs))


class Stepper:
    """Stands for the `subprocess.Popen` of the stepping process."""

    def __init__(self, command, env, **_):
        reading, writing = multiprocessing.Pipe(duplex=False)
        with reading, writing:
            self._process = _start(command[-1], [], None, env, reading)
            self.stdin = os.fdopen(os.dup(writing.fileno()), "wb")
        self.kill = self._process.kill

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def communicate(self):
        self._process.join()
        self.stdin.raw.close()
