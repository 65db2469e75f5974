"""jounce reduce."""

from pathlib import Path

from fmu_components.reading.shipped import BODY, REDUCTION
from fmu_components.structure.importing.reduction import read_reduction, reduce
from fmu_components.structure.modes import orthogonal_modes
from fmu_components.structure.storage import save_body
from orchestrator.cli.output import new_file, print_notes
from orchestrator.cli.terminal import err, out, print_table
from orchestrator.reports.body_page import accuracy_notes, body_page, frequency_rows, summary_lines
from orchestrator.reports.page import save_page
from orchestrator.results.saving import creating


def run_reduce(reference: str, frame_nodes: list[str], path: Path | None) -> None:
    source = BODY.shipped().get(reference.lower()) or REDUCTION.find(reference)
    path = new_file(path, source.stem, ".npz", with_report=True)
    spec = read_reduction(source, frame_nodes)
    with err.status("Reducing"):
        reduction = reduce(spec)
        modes = orthogonal_modes(reduction.body)
        notes = [*reduction.notes, *accuracy_notes(reduction, modes)]
        content = body_page(path.name, spec.description, reduction, modes, notes)
    with creating(path):
        save_body(reduction.body, path)
    report = save_page(content, path.with_suffix(".html"), path.stem)
    print_table(summary_lines(reduction).items())
    header, *rows = frequency_rows(reduction, modes)
    print_table(rows, header)
    print_notes(notes)
    out.print(f"Body file: {path}\nReport: {report}", soft_wrap=True)
