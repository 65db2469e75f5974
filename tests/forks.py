"""Processes that are forked from one that has done the imports, which would otherwise take a third of the suite's time.

Each is still a process of its own, and starts from a state that no test has touched. The tests that give `rigs.JOUNCE`
to `subprocess` start the command, its stepping process and its study workers as a user does.
"""

import multiprocessing.connection
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

CAN_FORK = sys.platform == "linux"
_POLLING = threading.Lock()
"""Only one thread may read an exit code, and starting a process reads those of the others."""


@cache
def _server():
    """A fork asks the server that it came from."""
    from multiprocessing import forkserver

    if multiprocessing.parent_process():
        forkserver._forkserver.ensure_running = lambda: None
    else:
        forkserver.set_forkserver_preload(["__main__", __name__, "preloaded"])
        with mock.patch.dict(os.environ, PYTHONPATH=os.pathsep.join(filter(None, sys.path))):
            forkserver.ensure_running()
    return multiprocessing.get_context("forkserver")


def _run_module(name, arguments, cwd, environment, streams, is_apart):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    if is_apart:
        os.setsid()
    for number, stream in zip((sys.stdin.fileno(), 1, 2), streams):
        if stream:
            os.dup2(stream.fileno(), number)
            stream.close()
    sys.stderr = os.fdopen(2, "w", 1, errors="backslashreplace", closefd=False)  # the server's may expect a file
    sys.argv = [name, *arguments]
    try:
        if name.endswith(".py"):
            runpy.run_path(name, run_name="__main__")
        else:
            runpy.run_module(name, run_name="__main__", alter_sys=True)
    finally:  # a fork calls nothing of `atexit`, and waits for its children
        sys.modules["orchestrator.readying.standby"].dismiss()


class Fork:
    """Stands for the `subprocess.Popen` of `python -m`."""

    def __init__(self, command, env, cwd=".", stdin=None, stdout=1, stderr=2, start_new_session=False, **_):
        name, *arguments = command[command.index("-m") + 1 :]
        self.stdin = self.stdout = self.stderr = self.returncode = None
        with ExitStack() as stack:
            if stdin == subprocess.PIPE:
                reading, writing = os.pipe()
                stdin, self.stdin = stack.enter_context(os.fdopen(reading, "rb")), os.fdopen(writing, "wb")
            if stdout == subprocess.PIPE:
                reading, writing = os.pipe()
                self.stdout, stdout = os.fdopen(reading, "rb"), stack.enter_context(os.fdopen(writing, "wb"))
            if stderr == subprocess.PIPE:
                reading, writing = os.pipe()
                self.stderr, stderr = os.fdopen(reading, "rb"), stack.enter_context(os.fdopen(writing, "wb"))
            streams = [file and stack.enter_context(_sendable(file)) for file in (stdin, stdout, stderr)]
            job = name, arguments, Path(cwd).absolute(), dict(env), streams, start_new_session
            with _POLLING:
                self._process = _server().Process(target=_run_module, args=job)
                self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill
        while start_new_session and self.poll() is None and not _leads_a_session(self.pid):
            time.sleep(0.001)

    def poll(self):
        with _POLLING:
            self.returncode = self._process.exitcode
        return self.returncode

    def wait(self, timeout=None):
        multiprocessing.connection.wait([self._process.sentinel], timeout)
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)

    def communicate(self):
        self.wait()
        for file in filter(None, (self.stdin, self.stdout, self.stderr)):
            file.raw.close()


def _leads_a_session(pid):
    with suppress(ProcessLookupError):
        return os.getsid(pid) == pid


def _sendable(file):
    """Of a file or a descriptor."""
    return multiprocessing.connection.Connection(os.dup(file if isinstance(file, int) else file.fileno()))


SUBPROCESS = SimpleNamespace(Popen=Fork, PIPE=subprocess.PIPE) if CAN_FORK else subprocess
"""Stands for the module."""


def run_module(name, arguments, cwd):
    """As `subprocess.run` of `python -m` or of a script, with its output captured as text."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "stdout"), Path(folder, "stderr")
        with outputs[0].open("wb") as stdout, outputs[1].open("wb") as stderr:
            fork = Fork(["-m", name, *arguments], os.environ, cwd or ".", stdout=stdout, stderr=stderr)
        if fork.wait(timeout=1200) is None:
            fork.kill()
            raise TimeoutError(f"{name} {arguments} did not end")
        return subprocess.CompletedProcess(arguments, fork.returncode, *(path.read_text() for path in outputs))
