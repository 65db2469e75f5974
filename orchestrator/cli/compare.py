"""jounce compare."""

import json
from pathlib import Path

from orchestrator.cli.terminal import out, print_table
from orchestrator.compare.comparison import as_document, metric_rows, notes_on, open_sources
from orchestrator.compare.report import comparison_page, source_lines
from orchestrator.reports.page import save_page
from orchestrator.results.formats import refuse_existing


def run_compare(
    paths: list[Path], channels: list[str], after: float | None, patterns: list[str], report: Path | None, as_json: bool
) -> None:
    if report:
        refuse_existing(report)
    with open_sources(paths, channels, after) as sources:
        report = save_page(comparison_page(sources, patterns), report, "comparison")
    if as_json:
        out.print(json.dumps({**as_document(sources), "report": str(report)}, indent=2), soft_wrap=True)
        return
    for label, line in source_lines(sources).items():
        out.print(f"{label}: {line}", soft_wrap=True)
    header, *rows = metric_rows(sources)
    if rows:
        print_table(rows, header)
    for note in notes_on(sources):
        out.print(f"note: {note}", soft_wrap=True)
    out.print(f"Report: {report}", soft_wrap=True)
