"""The build cache when it is damaged, read-only, full, shared, or left behind by a kill."""

import ctypes
import errno
import os
import shutil
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from fmu_components.core.cache import cache_folder, cached, is_cached
from fmu_components.core.errors import BuildError
from fmu_components.damper.component import Damper
from fmu_components.export import tools
from fmu_components.export.native import component_library
from fmu_components.export.platforms import this_machine


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("JOUNCE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def write(path):
    path.write_bytes(b"whole")


@pytest.mark.parametrize(("name", "content"), [("a", b"who"), ("a", b"wh0le"), ("a", b""), ("a.sum", b"\xff")])
def test_a_damaged_file_is_made_again(cache, name, content):
    cached("things/a", write)
    (cache / "things" / name).write_bytes(content)
    assert not is_cached("things/a")
    assert cached("things/a", write).read_bytes() == b"whole"
    assert is_cached("things/a")


def test_a_damaged_library_is_linked_again_even_from_a_damaged_zig_cache(tmp_path, monkeypatch):
    library = component_library(Damper)
    whole = library.path().read_bytes()
    (target,) = this_machine().targets
    objects = [library.kernels.object_file(target, cpu) for cpu in target.cpus]
    (cache := tmp_path / "cache" / "kernels").mkdir(parents=True)
    for file in objects:
        shutil.copy(file, cache)
        shutil.copy(f"{file}.sum", cache)
    monkeypatch.setenv("JOUNCE_CACHE", str(cache.parent))
    runtime = cache_folder() / "zig" / "o" / "1" / "libc.a"
    seen = []

    def zig(arguments, environment):
        """Builds its runtime unless it has one, and chokes on a damaged manifest."""
        own = Path(environment["ZIG_GLOBAL_CACHE_DIR"])
        if (own / "h").exists():
            raise BuildError("invalid manifest")
        if not (file := own / "o" / "1" / "libc.a").exists():
            file.parent.mkdir(parents=True)
            write(file)
        seen.append(file.read_bytes())
        Path(arguments[-1]).write_bytes(whole)

    monkeypatch.setattr(tools, "run_module", zig)
    for damaged in runtime, cache_folder() / "zig" / "h":
        library.path().write_bytes(whole[:1000])
        damaged.write_bytes(b"garbled")
        assert not library.is_built(this_machine())
        assert ctypes.CDLL(library.path()).fmi2DoStep
        assert not damaged.exists() or damaged.read_bytes() == b"whole"
        library.path().unlink()
    assert seen == [b"whole"] * 4


def test_a_library_that_needs_a_helper_of_the_compiler_gets_it(tmp_path):
    (source := tmp_path / "wide.c").write_text(
        '__attribute__((visibility("default"))) int quotient(int divisor) {'
        " return (int)(((unsigned __int128)12 << 70) / ((unsigned __int128)divisor << 70 | 1)); }"
    )
    plain = component_library(Damper)
    assert ctypes.CDLL(replace(plain, c_files=(*plain.c_files, source)).path()).quotient(5) == 2


def test_a_read_only_cache_serves_what_it_has_and_otherwise_names_the_setting(cache, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    cached("things/a", write)
    for name in "open", "mkdir":
        monkeypatch.setattr(os, name, refuse)
    assert cached("things/a", write).read_bytes() == b"whole"
    with pytest.raises(BuildError, match=r"cannot write to the cache .*Read-only file system\. Set JOUNCE_CACHE"):
        cached("things/b", write)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("raise OSError(28, 'No space left on device')", r"cannot write to the cache .*No space left.*JOUNCE_CACHE"),
        ("import os; os._exit(137)", "the compiler was stopped"),
    ],
)
def test_a_compiler_that_finds_the_disk_full_or_is_killed_leaves_nothing(cache, tmp_path, monkeypatch, code, message):
    def make(path):
        path.write_bytes(b"half")
        tools.run_module(["failing"], {})

    (tmp_path / "failing.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(BuildError, match=message):
        cached("things/a", make)
    assert {file.name for file in (cache / "things").iterdir()} <= {"a.lock"}


def test_two_builds_at_once_make_a_file_once_and_spare_each_others_scratch(cache):
    made, begun, other_is_done = [], threading.Event(), threading.Event()

    def slowly(path):
        made.append(path)
        write(path)
        begun.set()
        other_is_done.wait()

    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(cached, "things/a", slowly) for _ in range(2)]
        begun.wait()
        try:
            cached("things/b", write)
        finally:
            other_is_done.set()
        assert [build.result().read_bytes() for build in builds] == [b"whole"] * 2
    assert len(made) == 1


def test_a_killed_build_leaves_no_compiler_running_and_the_next_clears_its_scratch(cache, tmp_path):
    (tmp_path / "endless.py").write_text("import sys, time; open(sys.argv[1], 'w').close(); time.sleep(100)")
    script = """
from fmu_components.core.cache import cached
from fmu_components.export.tools import run_module
cached("things/a", lambda path: run_module(["endless", str(path)], {}))
"""
    build = psutil.Popen([sys.executable, "-c", f"import sys; sys.path += {[str(tmp_path), *sys.path]}{script}"])
    while not (cache / "things" / "a.scratch" / "a").exists():
        assert build.poll() is None
        time.sleep(0.01)
    children = build.children(recursive=True)
    build.kill()
    build.wait()
    assert children
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in psutil.wait_procs(children, timeout=10)[1])
    assert not is_cached("things/a")
    cached("things/b", write)
    assert list(cache.glob("things/*.scratch")) == []
