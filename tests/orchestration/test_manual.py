"""The manual's links, the files and tests that it names, and its generated reference."""

import re
import runpy
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt
from rigs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.fixture(scope="module")
def tokens():
    parser = MarkdownIt().enable("table")
    return {page: parser.parse(page.read_text(encoding="utf-8")) for page in PAGES}


def inline(tokens):
    return [child for token in tokens for child in token.children or ()]


def targets(tokens):
    found = (urlsplit(each.attrs.get("href") or each.attrs.get("src") or "") for each in inline(tokens))
    return [each for each in found if any(each) and not each.scheme]


def anchors(tokens):
    """As GitHub makes them."""
    headings = (text.content for start, text in pairwise(tokens) if start.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings}


def test_links_and_anchors_resolve(tokens):
    broken = []
    for page in PAGES:
        for link in targets(tokens[page]):
            path = (page.parent / link.path).resolve() if link.path else page
            if not path.exists() or (link.fragment and link.fragment not in anchors(tokens[path])):
                broken.append(f"{page.name}: {link.geturl()}")
    assert broken == []


def test_the_readme_lists_every_page(tokens):
    linked = {ROOT / link.path for link in targets(tokens[ROOT / "README.md"])}
    assert set((ROOT / "docs").glob("*.md")) - linked == set()


def test_named_files_and_tests_exist(tokens):
    words = {
        word
        for page in PAGES
        for each in inline(tokens[page])
        if each.type == "code_inline"
        for word in each.content.split()
    }
    paths = {word for word in words if re.fullmatch(r"(tests|orchestrator|fmu_components|scenarios)/[\w/.]+", word)}
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    tests = {word for word in words if re.fullmatch(r"test_\w+", word)} - {"test_track"}
    assert (bool(paths), [each for each in paths if not (ROOT / each).exists()]) == (True, [])
    assert (bool(tests), [each for each in tests if f"def {each}(" not in sources]) == (True, [])


def test_the_reference_is_current():
    written = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "docs/reference").iterdir()}
    assert written == runpy.run_path(ROOT / "docs/make_reference.py")["pages"](), "run: python docs/make_reference.py"
