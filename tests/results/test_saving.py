"""New files, and replacements that are whole or not at all."""

import errno

import pytest

from fmu_components.core.errors import InputError
from orchestrator.results.saving import creating, replacing


def fill_halfway(path):
    path.write_text("half")
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_new_file_that_fails_does_not_block_the_next_attempt(tmp_path):
    path = tmp_path / "deeper" / "body.npz"
    with pytest.raises(InputError, match="cannot be written: No space left"), creating(path):
        fill_halfway(path)
    with creating(path):
        path.write_text("whole")
    with pytest.raises(InputError, match="never overwritten"), creating(path):
        path.write_text("other")
    assert path.read_text() == "whole"


def test_a_replacement_that_fails_leaves_the_earlier_file_alone(tmp_path):
    (path := tmp_path / "cases.csv").write_text("earlier")
    with pytest.raises(OSError, match="No space left"), replacing(path) as scratch:
        fill_halfway(scratch)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["earlier"]
