"""jounce reduce."""

from pathlib import Path

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.shipped import BODY, REDUCTION
from fmu_components.structure.body import ReducedBody
from fmu_components.structure.importing.reduction import read_reduction, reduce
from fmu_components.structure.modes import orthogonal_modes
from fmu_components.structure.storage import is_body_file, save_body
from orchestrator.cli.terminal import err, out, print_table
from orchestrator.reports.body_page import accuracy_notes, body_page, frequency_rows, summary_lines
from orchestrator.reports.page import save_page
from orchestrator.results.folder import numbered_paths
from orchestrator.results.formats import refuse_existing


def _target(source: Path, path: Path | None) -> Path:
    if path is None:
        names = numbered_paths(Path(source.stem), ".npz")
        return next(each for each in names if not each.exists() and not each.with_suffix(".html").exists())
    if not is_body_file(path):
        raise InputError("a body file's name ends in .npz", Location("--out"))
    refuse_existing(path)
    refuse_existing(path.with_suffix(".html"))
    return path


def _save(body: ReducedBody, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
        save_body(body, path)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Location(path)) from error


def run_reduce(reference: str, frame_nodes: list[str], path: Path | None) -> None:
    source = BODY.shipped().get(reference.lower()) or REDUCTION.find(reference)
    spec, path = read_reduction(source, frame_nodes), _target(source, path)
    with err.status("Reducing"):
        reduction = reduce(spec)
        modes = orthogonal_modes(reduction.body)
        notes = [*reduction.notes, *accuracy_notes(reduction, modes)]
        content = body_page(path.name, spec.description, reduction, modes, notes)
    _save(reduction.body, path)
    report = save_page(content, path.with_suffix(".html"), path.stem)
    print_table(summary_lines(reduction).items())
    header, *rows = frequency_rows(reduction, modes)
    print_table(rows, header)
    for note in notes:
        out.print(f"note: {note}", soft_wrap=True)
    out.print(f"Body file: {path}\nReport: {report}", soft_wrap=True)
