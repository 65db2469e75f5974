"""jounce linearize."""

from pathlib import Path

import numpy as np
import scipy.io

from fmu_components.core.errors import InputError, Location
from orchestrator.cli.output import new_file
from orchestrator.cli.terminal import announce, out, print_table
from orchestrator.linear.model import LinearModel, linearize
from orchestrator.linear.modes import Mode, find_modes
from orchestrator.linear.reduction import without_fast_modes

FORMAT_VERSION = 1
_DEFAULT_LIMIT = {"mechanism": 1000.0, "vehicle": 50.0}


def _cell(words: list[str]) -> np.ndarray:
    return np.array(words, dtype=object).reshape(-1, 1)


def _is_creep(mode: Mode) -> bool:
    return mode.damping > 0.99 and "creep" in mode.name


def _save(path: Path, full: LinearModel, model: LinearModel, modes: list[Mode]) -> None:
    content = {"format_version": FORMAT_VERSION, "A": model.A, "B": model.B, "C": model.C, "D": model.D}
    for key, signals in ("state", model.states), ("input", model.inputs), ("output", model.outputs):
        content[f"{key}_names"] = _cell([signal.name for signal in signals])
        content[f"{key}_units"] = _cell([signal.unit for signal in signals])
    content["eigenvalues"] = np.array([mode.eigenvalue for mode in modes], complex)
    content["mode_names"] = _cell([mode.name for mode in modes])
    content["mode_shapes"] = np.array([mode.shape for mode in modes], complex).reshape(-1, len(full.states)).T
    content["shape_names"] = _cell([state.name for state in full.states])
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            scipy.io.savemat(file, content, oned_as="column", do_compression=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Location(path)) from error


def run_linearize(scenario: str, assignments: list[str], path: Path | None, max_frequency: float | None) -> None:
    path = new_file(path, Path(scenario).stem or "model", ".mat")
    if max_frequency is not None and not max_frequency > 0.0:
        raise InputError("must be above 0 Hz", Location("--max-frequency"))
    full, is_mechanism = linearize(scenario, assignments, announce)
    if any(signal.name.startswith(("mechanism.translation.", "mechanism.rotation.")) for signal in full.inputs):
        announce("note: a driven joint's own speed, acceleration and force lack their direct terms in its motion input")
    limit = max_frequency or _DEFAULT_LIMIT["mechanism" if is_mechanism else "vehicle"]
    model, modes = without_fast_modes(full, limit), find_modes(full, limit, vehicle=not is_mechanism)
    _save(path, full, model, modes)

    rows = [
        (
            f"{mode.frequency:.4g}",
            f"{round(mode.damping, 4) + 0.0:.4f}",
            f"{mode.eigenvalue.real:.4g}" + (f" ± {mode.eigenvalue.imag:.5g}i" if mode.eigenvalue.imag else ""),
            mode.name + (" (unstable)" if mode.damping < -1e-4 else ""),
        )
        for mode in modes
        if mode.eigenvalue and not _is_creep(mode)
    ]
    if rows:
        print_table(rows, ("Hz", "Damping", "Eigenvalue, 1/s", "Mode"))
    if creeping := sum(map(_is_creep, modes)):
        out.print(f"Modes of rubber creeping, listed only in the file: {creeping}")
    if free := len(modes) - len(rows) - creeping:
        out.print(f"Eigenvalues at zero, of free motion: {free}")
    sizes = f"{len(model.states)} states up to {limit:g} Hz, of {len(full.states)}"
    out.print(f"{path}: {sizes}; inputs: {len(model.inputs)}; outputs: {len(model.outputs)}", soft_wrap=True)
