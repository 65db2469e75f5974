"""The body file: a reduced body as a numpy archive of plain arrays. docs/reduce.md lists them."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.archive import open_archive
from fmu_components.structure.arrays import LARGEST_ENTRY, Array
from fmu_components.structure.body import Mesh, Points, ReducedBody

FORMAT_VERSION = 1
MAX_BYTES = 1_000_000_000
_KINDS = {"text": "U", "integers": "iu", "finite numbers": "fi"}


def is_body_file(path: Path) -> bool:
    return path.suffix.lower() == ".npz"


def save_body(body: ReducedBody, path: Path) -> None:
    arrays = {key: value for key, value in vars(body).items() if key not in ("points", "mesh")}
    arrays |= {f"point_{key}": value for key, value in body.points._asdict().items()}
    arrays |= {f"mesh_{key}": value for key, value in body.mesh._asdict().items()}
    arrays["mesh_shapes"] = body.mesh.shapes.astype(np.float32)
    arrays["mode_names"] = np.array(body.mode_names, str)
    with path.open("wb") as stream:
        np.savez(stream, format_version=FORMAT_VERSION, **arrays)


def _layout(modes: int, points: int, nodes: int, edges: int, triangles: int) -> dict[str, tuple[str, tuple[int, ...]]]:
    """What each array holds, and its shape."""
    return {
        "source": ("text", ()),
        "centre": ("finite numbers", (3,)),
        "mode_names": ("text", (modes,)),
        "mass": ("finite numbers", (modes + 6, modes + 6)),
        "stiffness": ("finite numbers", (modes, modes)),
        "gram": ("finite numbers", (modes + 7, modes + 7, 3, 3)),
        "point_names": ("text", (points,)),
        "point_positions": ("finite numbers", (points, 3)),
        "point_interface": ("integers", ()),
        "point_shapes": ("finite numbers", (points, 6, modes)),
        "point_loads": ("finite numbers", (points, 6, modes)),
        "mesh_nodes": ("finite numbers", (nodes, 3)),
        "mesh_shapes": ("finite numbers", (nodes, 3, modes)),
        "mesh_edges": ("integers", (edges, 2)),
        "mesh_triangles": ("integers", (triangles, 3)),
    }


def _holds(array: Array, content: str) -> bool:
    if array.dtype.kind not in _KINDS[content]:
        return False
    return array.dtype.kind != "f" or bool(
        np.isfinite(array).all() and float(np.abs(array).max(initial=0.0)) <= LARGEST_ENTRY
    )


def _check(arrays: dict[str, Array]) -> None:
    """Raises ValueError, TypeError or KeyError."""
    counts = [len(arrays[key]) for key in ("mode_names", "point_names", "mesh_nodes", "mesh_edges", "mesh_triangles")]
    for key, (content, shape) in _layout(*counts).items():
        if arrays[key].shape != shape or not _holds(arrays[key], content):
            raise ValueError(f"'{key}' must be {content} in the shape {shape}")
    _, points, nodes, *_ = counts
    if not 0 < arrays["point_interface"] <= points:
        raise ValueError("'point_interface' must count some of the points")
    for key in "mesh_edges", "mesh_triangles":
        if ((arrays[key] < 0) | (arrays[key] >= nodes)).any():
            raise ValueError(f"'{key}' must number the mesh's nodes, from 0")
    for key in "mass", "stiffness":
        if np.abs(arrays[key] - arrays[key].T).max(initial=0.0) > 1e-4 * np.abs(arrays[key]).max(initial=0.0):
            raise ValueError(f"'{key}' is not symmetric")
    for name, matrix in ("the rigid part of 'mass'", arrays["mass"][:6, :6]), ("'stiffness'", arrays["stiffness"]):
        try:
            np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            raise ValueError(f"{name} is not positive definite") from None


def _array(archive: zipfile.ZipFile, name: str) -> Array:
    """Raises ValueError. numpy reserves what a header asks for, and fails in many ways on a damaged one."""
    try:
        with archive.open(name) as member:
            return np.lib.format.read_array(member)
    except Exception as error:
        raise ValueError(f"{name[:40]} cannot be read: {str(error)[:100]}") from error


def load_body(path: Path) -> ReducedBody:
    with open_archive(path, MAX_BYTES) as archive:
        try:
            arrays = {name[:-4]: _array(archive, name) for name in archive.namelist() if name.endswith(".npy")}
            if (version := arrays["format_version"].item()) != FORMAT_VERSION:
                cause = f"format_version is {version!s:.40}, and this Jounce reads {FORMAT_VERSION}"
                raise InputError(cause, Location(path))
            _check(arrays)
        except (ValueError, TypeError, KeyError) as error:
            cause = f"it has no array {error}" if isinstance(error, KeyError) else str(error)
            raise InputError(
                f"is not a body file as `jounce reduce` writes them: {cause}", Location(path), code="unreadable"
            ) from error

    def value(key: str) -> Any:
        return arrays[key].tolist() if arrays[key].dtype.kind == "U" or not arrays[key].ndim else arrays[key]

    return ReducedBody(
        **{key: value(key) for key in ("source", "centre", "mode_names", "mass", "stiffness", "gram")},
        points=Points(*(value(f"point_{key}") for key in Points._fields)),
        mesh=Mesh(*(value(f"mesh_{key}") for key in Mesh._fields)),
    )
