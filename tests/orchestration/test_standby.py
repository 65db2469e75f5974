"""The stepping process that waits for the next run, and where the recording runs beside it."""

import os
import shutil
import subprocess
import sys
import threading

import psutil
import pytest

import orchestrator
from orchestrator import runner
from orchestrator.master.placement import keeping_away_from
from orchestrator.readying import setups, standby

SHORT = {"duration": 0.7}
on_two_cores = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="it needs Linux and two processors"
)


def waiting():
    return standby._WAITING[os.getpid()].supervisor


def files_of(result):
    timed = "timing.parquet", "summary.json"
    files = (path for path in result.folder.rglob("*") if path.is_file() and path.name not in timed)
    return {path.relative_to(result.folder): path.read_bytes() for path in files}


def test_a_repeated_run_is_neither_started_nor_built_again_and_gives_the_same_files(monkeypatch):
    first, child = orchestrator.run("abs_braking", SHORT), waiting()._child
    monkeypatch.setattr("orchestrator.runner.load_scenario", lambda *_: pytest.fail("it was loaded again"))
    again = orchestrator.run("abs_braking", SHORT)
    assert waiting()._child is child
    assert files_of(again) == files_of(first)
    assert again.summary["notes"] == first.summary["notes"]


def test_an_edited_file_and_a_changed_dictionary_are_seen(tmp_path):
    base = tmp_path / "base.yaml"
    scenario, ends = {"extends": str(base)}, []
    for duration in 0.01, 0.02:
        base.write_text(f"format_version: 1\nextends: pendulum\nduration: {duration}\n")
        os.utime(base, (0, 0))
        ends.append(orchestrator.run(scenario)["time"][-1])
    scenario["duration"] = 0.03
    assert [*ends, orchestrator.run(scenario)["time"][-1]] == [0.01, 0.02, 0.03]


def test_a_change_to_a_result_does_not_reach_the_next():
    size = orchestrator.run("pendulum", SHORT).summary["model"]
    before = dict(size)
    size.clear()
    assert orchestrator.run("pendulum", SHORT).summary["model"] == before


@pytest.mark.skipif(sys.platform == "win32", reason="the current folder cannot be deleted there")
def test_a_run_needs_no_current_folder(tmp_path, monkeypatch):
    first = orchestrator.run("pendulum", SHORT)
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    assert files_of(orchestrator.run("pendulum", SHORT)) == files_of(first)


def test_a_dictionary_that_is_too_deep_for_a_key_is_refused():
    scenario = {}
    for _ in range(20_000):
        scenario = {"others": scenario}
    with pytest.raises(orchestrator.InputError):
        orchestrator.run(scenario)


def test_a_setup_with_large_input_files_is_not_stored(tmp_path, monkeypatch):
    orchestrator.run("pendulum", SHORT)  # which compiles
    monkeypatch.setattr(setups, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(setups, "_MAX_BYTES", 900_000)
    for name, comment in ("small", "#"), ("large", "#" * 900_000):
        (scenario := tmp_path / f"{name}.yaml").write_text(f"{comment}\nextends: pendulum\nduration: 0.01\n")
        standby.start_for_command()
        orchestrator.run(scenario)
        assert len(list((tmp_path / "setups").iterdir())) == 1


@pytest.mark.parametrize("mishap", ["killed", "cleaned"])
def test_what_befalls_the_waiting_process_does_not_reach_the_next_run(mishap):
    first, supervisor = orchestrator.run("pendulum", SHORT), waiting()
    if mishap == "killed":
        supervisor._child.kill()
        supervisor._child.wait()
    else:
        shutil.rmtree(next(supervisor.scratch.glob("*/*/binaries")))
    assert files_of(orchestrator.run("pendulum", SHORT)) == files_of(first)
    assert not supervisor.scratch.exists()


def test_no_process_waits_after_a_paced_run():
    orchestrator.run("pendulum", {"duration": 0.01})
    child = waiting()._child
    orchestrator.run("pendulum", {"duration": 0.01}, realtime=True)
    assert child.poll() is not None
    assert not standby._WAITING


@pytest.mark.parametrize("ending", ["pass", "os._exit(0)"])
def test_nothing_outlives_the_caller(tmp_path, ending):
    script = f"import os, orchestrator; orchestrator.run('pendulum', {{'duration': 0.01}}); {ending}"
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP"), str(tmp_path))
    # It returns once the stepping process, which shares the pipes, has gone too.
    subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, check=True, timeout=300)
    assert not any(tmp_path.iterdir())


def test_the_command_takes_a_stored_setup_unless_that_is_damaged_or_an_input_has_changed(tmp_path, monkeypatch):
    def command(duration):
        scenario.write_text(f"format_version: 1\nextends: pendulum\nduration: {duration}\n")
        standby.start_for_command()
        result = orchestrator.run(scenario)
        assert result["time"][-1] == duration
        return files_of(result)

    orchestrator.run("pendulum", SHORT)  # which compiles
    scenario, loads, load = tmp_path / "own.yaml", [], runner.load_scenario
    monkeypatch.setattr(setups, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(runner, "load_scenario", lambda *given: loads.append(given) or load(*given))
    first = command(0.01)
    assert (command(0.01), len(loads)) == (first, 1)
    (stored,) = (tmp_path / "setups").iterdir()
    stored.write_bytes(stored.read_bytes()[:-100])
    assert (command(0.01), len(loads)) == (first, 2)
    assert (command(0.02) != first, len(loads)) == (True, 3)
    monkeypatch.setattr(sys, "version", "another")
    command(0.02)
    assert len(loads) == 4


@on_two_cores
def test_the_recording_follows_the_stepping_process_away_and_gets_its_processors_back():
    allowed, over = os.sched_getaffinity(0), threading.Event()
    with psutil.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as other:
        with keeping_away_from(other.pid) as move_away:
            for processor in sorted(allowed)[:2]:
                other.cpu_affinity([processor])
                other.stdin.write(b".")
                other.stdout.read(1)
                move_away()
                assert os.sched_getaffinity(0) == allowed - {processor}
            (thread := threading.Thread(target=over.wait, daemon=True)).start()
        assert os.sched_getaffinity(0) == os.sched_getaffinity(thread.native_id) == allowed
    over.set()


@on_two_cores
def test_a_run_keeps_to_the_one_processor_that_it_is_allowed():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, only := {min(allowed)})
    try:
        assert orchestrator.run("pendulum", SHORT).status == "completed"
        assert os.sched_getaffinity(0) == only
    finally:
        os.sched_setaffinity(0, allowed)
