"""From a frame file and the vehicle's attachment points to the flexible body FMU's data."""

from pathlib import Path

import numpy as np

from fmu_components.core.cache import cached, digest, source_digest
from fmu_components.core.component import Prepared
from fmu_components.core.document import load
from fmu_components.core.schema import validated
from fmu_components.core.shipped import BODY
from fmu_components.core.vectors import Vec3
from fmu_components.flexible_body.component import BodyData, FlexibleBody, Mode, Point
from fmu_components.structure.description import FrameSpec

_FIXED_INTERFACE_MODES = 150
_LONGEST_BRACKET = 0.15
"""An attachment or the seat is held by a rigid bracket on the nearest node, at most this far away."""


def _reduce(frame: FrameSpec, points: dict[str, Vec3], seat: Vec3 | None, target: Path) -> None:
    """The seat's shapes follow those of the attachments. It carries no load, so it is no part of the interface."""
    from fmu_components.structure.craig_bampton import reduce
    from fmu_components.structure.frame import assemble

    model = assemble(frame)
    places = {f"attachment '{name}'": point for name, point in points.items()} | ({"seat": seat} if seat else {})
    gaps = np.array(list(places.values()))[:, None] - model.nodes
    nodes = np.linalg.norm(gaps, axis=2).argmin(axis=1)
    brackets = gaps[np.arange(len(nodes)), nodes]
    for name, length in zip(places, np.linalg.norm(brackets, axis=1)):
        if length > _LONGEST_BRACKET:
            raise frame.error(
                f"the vehicle's {name} is {length:.2f} m from the nearest node, and the limit is "
                f"{_LONGEST_BRACKET} m. Add a node there, or set components.body.model to rigid",
                "nodes",
            )
    frequencies, shapes = reduce(model, nodes[: len(points)].tolist(), _FIXED_INTERFACE_MODES)
    at_points = shapes[:, nodes, :3] + np.cross(shapes[:, nodes, 3:], brackets)
    np.savez(target, frequencies=frequencies, shapes=at_points)


def prepare_body(path: Path, points: dict[str, Vec3], max_frequency: float, seat: Vec3 | None = None) -> Prepared:
    frame = validated(FrameSpec, load(path, BODY))
    key = digest(source_digest(Path(__file__).parent), frame.model_dump_json(), repr((points, seat)))
    with np.load(cached(f"bodies/{key}.npz", lambda target: _reduce(frame, points, seat, target))) as reduced:
        kept = reduced["frequencies"] <= max_frequency
        frequencies, shapes = reduced["frequencies"][kept], reduced["shapes"][kept]
    by_point = [[Vec3(*shape) for shape in point] for point in shapes.transpose(1, 0, 2).tolist()]
    data = BodyData(
        angular_frequencies=(2.0 * np.pi * frequencies).tolist(),
        shapes=by_point[: len(points)],
        seat=by_point[-1] if seat else [],
    )
    body = FlexibleBody(mode=[Mode() for _ in frequencies], attachment=[Point(name) for name in points])
    count = len(frequencies)
    return Prepared(body, data, {"dof": count, "states": 2 * count, "modes": count})
