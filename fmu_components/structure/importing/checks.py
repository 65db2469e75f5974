"""What the matrices of any free body satisfy. Wrong files, geometry and numbering show up here."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from fmu_components.core.errors import InputError, Location
from fmu_components.structure.arrays import Array


def refuse_unsymmetric(matrix: Any, what: str, path: Path) -> None:
    if abs(matrix - matrix.T).max() > 1e-6 * abs(matrix).max():
        raise InputError(f"the {what} matrix is not symmetric", Location(path))
    if matrix.diagonal().min() < -1e-12 * abs(matrix).max():
        raise InputError(f"the {what} matrix has a negative diagonal entry", Location(path))
    if (bare := (matrix.diagonal() == 0.0) & (abs(matrix).sum(axis=1) > 1e-6 * abs(matrix).max())).any():
        raise InputError(f"row {bare.argmax() + 1} of the {what} matrix lacks its diagonal entry", Location(path))


def refuse_strained(
    stiffness: Any, rigid: Array, tolerance: float, describe: Callable[[int], str], advice: str, path: Path
) -> None:
    """Rigid motion takes no force. Rows are scaled to a unit diagonal, which makes forces and moments comparable."""
    root = np.sqrt(np.abs(stiffness.diagonal()))[:, None]
    forces = np.abs(stiffness @ rigid) / np.where(root, root, np.inf)
    shares = (forces / np.abs(root * rigid).max(axis=0).clip(1e-300)).max(axis=1)
    if shares.max() > tolerance:
        cause = f"rigid motion strains the model, most at {describe(int(shares.argmax()))}"
        raise InputError(f"{cause}; {advice}", Location(path))


def refuse_impossible_mass(rigid_mass: Array, path: Path) -> None:
    """`rigid_mass` is over the six rigid motions about any point."""
    masses = np.linalg.eigvalsh(rigid_mass[:3, :3])
    if masses[0] <= 0.0:
        raise InputError("the body has no mass", Location(path))
    if masses[2] > 1.001 * masses[0]:
        cause = f"the body's mass depends on the direction, from {masses[0]:.6g} to {masses[2]:.6g} kg"
        raise InputError(f"{cause}, so the mass matrix is incomplete or of another model", Location(path))
    moments = np.linalg.eigvalsh(rigid_mass[3:, 3:] - rigid_mass[3:, :3] @ rigid_mass[:3, 3:] / masses.mean())
    if moments[0] <= 1e-12 * moments[2]:
        shown = ", ".join(f"{moment:.4g}" for moment in moments)
        cause = f"no body has this mass, centre and inertia: the principal moments about the centre are {shown} kg m²"
        raise InputError(cause, Location(path))


def refuse_slack(stiffness: Array, path: Path) -> None:
    """`stiffness` is dense, and has no rigid motion."""
    diagonal = np.diag(stiffness)
    if diagonal.min() <= 0.0 or np.linalg.eigvalsh(stiffness / np.sqrt(np.outer(diagonal, diagonal)))[0] < 1e-12:
        raise InputError("the body is a mechanism: besides rigid motion, it can move without strain", Location(path))
