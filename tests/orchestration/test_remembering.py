"""What a process keeps from run to run never hides a change of the input."""

import os
import pickle
import sys

import pytest

from fmu_components.reading.shipped import TIRE
from fmu_components.structure.source import read_source
from orchestrator.composition.components import prepare_parts
from orchestrator.composition.memo import RESULTS, Recent, noted
from orchestrator.composition.preparing import PREPARED
from orchestrator.scenario.flexible import body_spec
from orchestrator.scenario.loading import load_scenario


def sources(*assignments):
    scenario = load_scenario("abs_braking", assignments)
    with scenario.parameters.in_force():
        return {part.name: pickle.dumps(part.source) for part in prepare_parts(scenario)}


def afresh(*assignments):
    RESULTS.clear()
    PREPARED.clear()
    return sources(*assignments)


@pytest.mark.parametrize("change", ["initial.x=5", "road.friction=0.4", "components.body=rigid"])
def test_a_changed_setting_gives_the_parts_of_a_new_process(change):
    before, after = sources(), sources(change)
    assert after != before
    assert after == afresh(change)


def test_an_edit_that_keeps_size_and_time_stamp_is_seen(tmp_path):
    text = TIRE.shipped()[min(name for name, path in TIRE.shipped().items() if path.suffix == ".tir")].read_text()
    (tire := tmp_path / "own.tir").write_text(text)
    before, stamp = sources(setting := f"components.tire.file={tire}"), tire.stat().st_mtime_ns
    line = next(each for each in text.splitlines() if each.startswith("PDX1"))
    tire.write_text(text.replace(line, "PDX1 = 0.7".ljust(len(line))))
    os.utime(tire, ns=(stamp, stamp))
    after = sources(setting)
    assert after["tire.fl"] != before["tire.fl"]
    assert after == afresh(setting)


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege there")
def test_a_link_that_now_leads_to_an_equal_file_with_other_neighbours_is_seen(tmp_path):
    for name in "sedan_frame", "sedan_frame_unbraced":
        (folder := tmp_path / name).mkdir()
        (folder / "frame.yaml").write_text("extends: base.yaml\n")
        (folder / "base.yaml").write_text(f"extends: {name}\n")
    (tmp_path / "base.yaml").write_text("extends: sedan_frame\n")
    (link := tmp_path / "frame.yaml").symlink_to(tmp_path / "sedan_frame" / "frame.yaml")
    made = noted(
        lambda: read_source(body_spec(load_scenario("abs_braking", [f"components.body.file={link}"]).spec).file)
    )
    assert made.still_holds()
    link.unlink()
    link.symlink_to(tmp_path / "sedan_frame_unbraced" / "frame.yaml")
    assert not made.still_holds()


def test_notes_on_a_linkage_come_each_time_that_its_tables_are_used(monkeypatch, caplog):
    monkeypatch.setattr("fmu_components.multibody.builder.Builder.notes", lambda _: ["a.spr: not used: MASS"])
    with caplog.at_level("INFO", "orchestrator"):
        for _ in range(2):
            sources("components.chassis=two_track")
    assert caplog.messages.count("a.spr: not used: MASS") == 2


def test_the_values_used_longest_ago_make_room():
    recent = Recent(10)
    for key in "ab":
        recent.put(key, key, 4)
    recent.get("a")
    recent.put("c", "c", 4)
    assert [recent.get(key) for key in "abc"] == ["a", None, "c"]
