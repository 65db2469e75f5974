"""Names and descriptions that look like markup, formulas or terminal commands, in all that is written."""

import csv
import json
import zipfile

import pytest
from asammdf import MDF
from lxml import etree, html
from rigs import jounce
from strangers import QUIET, stranger

from orchestrator.cli import terminal

TEXT = """</script><img src=x onerror=alert(1)> ]]> &amp; "a" 'b' [bold]c[/] :smile: $name"""
NAME = """=1+1 <b>"d"&[red]"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A scenario with an FMU of that name, and its run."""
    folder = tmp_path_factory.mktemp("text")
    stranger(folder / "a.fmu", "relay", names={"y": NAME})
    scenario = {
        "description": TEXT,
        "duration": 0.01,
        "components": {NAME: {"fmu": "a.fmu", "connect": QUIET}},
        "outputs": {"own": {"value": "time", "description": TEXT}},
    }
    (folder / "mine.yaml").write_text(json.dumps(scenario))
    done = jounce("run", "mine.yaml", "--out", "run", "--format", "csv,mf4", cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


def test_the_report_shows_them_as_written(folder):
    """Plotly reads markup in its labels, and of the entities for quotes knows only the numbered ones."""
    page = html.fromstring((folder / "run/report.html").read_bytes())
    assert TEXT in page.findtext("body/p")
    assert (len(page.xpath("//script")), page.xpath("//img | //b")) == (2, [])
    figures, _ = json.JSONDecoder().raw_decode(page.xpath("//script")[1].text.partition("const figures = ")[2])
    assert "=1+1 &lt;b&gt;&#34;d&#34;&amp;[red]" in [each.get("name") for figure in figures for each in figure["data"]]


def test_no_csv_heading_is_a_formula(folder):
    header = next(csv.reader((folder / "run/signals.csv").read_text(encoding="utf-8").splitlines()))
    assert f"'{NAME}.{NAME} [1]" in header
    assert not [name for name in header if name.startswith("=")]


def test_an_mdf_file_keeps_them(folder):
    with MDF(folder / "run/signals.mf4") as mdf:
        assert mdf.get("output.own").comment == TEXT
        assert f"{NAME}.{NAME}" in mdf.channels_db


def test_an_ssp_keeps_them(folder):
    done = jounce("export", "mine.yaml", "--out", "mine.ssp", "--set", "outputs.own=none", cwd=folder)
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(folder / "mine.ssp") as archive:
        root = etree.fromstring(archive.read("SystemStructure.ssd"))
    assert root.find("{*}System").get("description") == TEXT
    assert NAME in [each.get("name") for each in root.iter("{*}Component")]


def test_an_fmu_and_its_documentation_keep_them(tmp_path):
    done = jounce(
        "export", "abs_braking", "--out", path := tmp_path / "car.fmu", "--set", f"description={json.dumps(TEXT)}"
    )
    assert done.returncode == 0, done.stderr
    with zipfile.ZipFile(path) as archive:
        assert etree.fromstring(archive.read("modelDescription.xml")).get("description") == TEXT
        page = html.fromstring(archive.read("documentation/index.html"))
    assert TEXT in page.text_content()
    assert not page.xpath("//img | //script")


def test_the_terminal_obeys_none_of_it(capsys):
    terminal.announce(f"{TEXT}\x1b[2J\x9b")
    terminal.print_table([(NAME, "\x1b]0;title\x07")], [TEXT, "b"])
    printed = capsys.readouterr()
    assert printed.err == f"{TEXT}\\x1b[2J\\x9b\n"
    assert all(text in printed.out for text in (TEXT, NAME, "\\x1b]0;title\\x07"))
