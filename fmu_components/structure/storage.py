"""The body file: a reduced body as a numpy archive of plain arrays. docs/reduce.md lists them."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from fmu_components.core.errors import InputError, Location
from fmu_components.structure.arrays import Array
from fmu_components.structure.body import Mesh, Points, ReducedBody

FORMAT_VERSION = 1
MAX_BYTES = 1_000_000_000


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


def _check(arrays: dict[str, Array]) -> None:
    """Raises ValueError or KeyError."""
    modes, points, nodes = (len(arrays[key]) for key in ("mode_names", "point_names", "mesh_nodes"))
    shapes = {
        "centre": (3,),
        "mass": (modes + 6, modes + 6),
        "stiffness": (modes, modes),
        "gram": (modes + 7, modes + 7, 3, 3),
        "point_positions": (points, 3),
        "point_shapes": (points, 6, modes),
        "point_loads": (points, 6, modes),
        "mesh_nodes": (nodes, 3),
        "mesh_shapes": (nodes, 3, modes),
    }
    for key, shape in shapes.items():
        if arrays[key].shape != shape or not np.isfinite(arrays[key]).all():
            raise ValueError(f"'{key}' must be finite numbers in the shape {shape}")
    if not 0 < arrays["point_interface"] <= points:
        raise ValueError("'point_interface' must count some of the points")
    for name, matrix in ("the rigid part of 'mass'", arrays["mass"][:6, :6]), ("'stiffness'", arrays["stiffness"]):
        try:
            np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            raise ValueError(f"{name} is not positive definite") from None


def _read(path: Path) -> dict[str, Array]:
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"unpacks to more than the limit of {MAX_BYTES // 10**6} MB", Location(path))
    with np.load(path) as stored:
        if (version := stored["format_version"].item()) != FORMAT_VERSION:
            raise InputError(f"format_version is {version}, and this Jounce reads {FORMAT_VERSION}", Location(path))
        return dict(stored)


def load_body(path: Path) -> ReducedBody:
    try:
        _check(arrays := _read(path))
        plain = {key: value.tolist() for key, value in arrays.items() if value.dtype.kind == "U" or not value.ndim}
        values: dict[str, Any] = arrays | plain
        return ReducedBody(
            **{key: values[key] for key in ("source", "centre", "mode_names", "mass", "stiffness", "gram")},
            points=Points(*(values[f"point_{key}"] for key in Points._fields)),
            mesh=Mesh(*(values[f"mesh_{key}"] for key in Mesh._fields)),
        )
    except (OSError, ValueError, TypeError, KeyError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        cause = str(error.args[0] if isinstance(error, KeyError) else error)
        raise InputError(f"is not a body file as `jounce reduce` writes them: {cause}", Location(path)) from error
