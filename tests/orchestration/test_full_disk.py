"""A full disk ends a command with one message and exit code 1, and leaves no half of a file."""

import errno

import forks
import pytest
from rigs import export

import orchestrator
from fmu_components.core.errors import JounceError
from fmu_components.reading.archive import unpack_archive
from orchestrator.results import recording
from orchestrator.studies.worker import _guarded

pytestmark = pytest.mark.skipif(not forks.CAN_FORK, reason="the size of files is limited in a fork")


@pytest.fixture(scope="module", autouse=True)
def built():
    orchestrator.run("pendulum", {"duration": 0.01})


def with_room(size, *arguments):
    """The command, in a process whose files cannot grow past `size` bytes."""
    done = forks.run_module("cramped", [*map(str, (size, *arguments))], None)
    assert (done.returncode, done.stderr.count("error: "), "Traceback" in done.stderr) == (1, 1, False), done.stderr
    return done.stderr


@pytest.mark.parametrize("size", [2000, 1_000_000], ids=["the FMUs", "the ring"])
def test_a_full_temporary_folder_is_named(tmp_path, size):
    assert "Set TMPDIR to another folder" in with_room(size, "run", "pendulum", "--out", tmp_path / "run")


def test_a_run_that_fills_its_disk_keeps_the_signals_so_far(tmp_path):
    said = with_room(20_000_000, "run", "pendulum", "--set", "duration=1 h", "--out", tmp_path)
    assert f"cannot write the run in {tmp_path}: File too large. The signals so far are kept" in said
    result = orchestrator.load(tmp_path)
    assert result.status == "interrupted"
    assert result["time"][-1] == pytest.approx(0.001 * (len(result["time"]) - 1)) and result["time"][-1] > 1.0


def test_no_room_for_the_report_leaves_the_run_complete(tmp_path):
    assert "report.html" in with_room(2_000_000, "run", "pendulum", "--set", "duration=0.1", "--out", tmp_path)
    assert orchestrator.load(tmp_path).status == "completed"
    assert not [*tmp_path.glob("*.html"), *tmp_path.glob(".*")]


def test_no_room_for_the_final_table_leaves_the_stream(tmp_path, monkeypatch):
    def fill(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(recording.pq.ParquetWriter, "write_table", fill)
    with pytest.raises(JounceError, match=r"No space left on device\. The signals so far are kept"):
        orchestrator.run("pendulum", {"duration": 0.1}, out=tmp_path)
    assert len(orchestrator.load(tmp_path)["time"]) == 101
    assert not [*tmp_path.glob("*.parquet"), *tmp_path.glob(".*")]


def test_an_export_or_a_page_without_room_spares_the_earlier_file(tmp_path):
    earlier = export(path := tmp_path / "it.fmu", scenario="pendulum").read_bytes()
    with_room(len(earlier) // 2, "export", "pendulum", "--out", path)
    assert "road.html" in with_room(1_000_000, "road", "abs_braking", "--out", tmp_path / "road.html")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [earlier]


def test_a_case_that_meets_a_full_disk_is_not_settled_as_failed(tmp_path, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = export(tmp_path / "it.fmu", scenario="pendulum")
    monkeypatch.setattr("shutil.copyfileobj", fill)
    result = _guarded(lambda: unpack_archive(path, tmp_path / "it")).result
    assert (result.status, "temporary folder" in result.message) == ("crashed", True)
