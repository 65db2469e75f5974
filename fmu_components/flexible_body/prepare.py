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
"""An attachment point is held by a rigid bracket on the nearest node, at most this far away."""


def _reduce(frame: FrameSpec, points: dict[str, Vec3], target: Path) -> None:
    from fmu_components.structure.craig_bampton import reduce
    from fmu_components.structure.frame import assemble

    model = assemble(frame)
    gaps = np.array(list(points.values()))[:, None] - model.nodes
    nodes = np.linalg.norm(gaps, axis=2).argmin(axis=1)
    brackets = gaps[np.arange(len(nodes)), nodes]
    for name, length in zip(points, np.linalg.norm(brackets, axis=1)):
        if length > _LONGEST_BRACKET:
            raise frame.error(
                f"the vehicle's attachment '{name}' is {length:.2f} m from the nearest node, and the limit is "
                f"{_LONGEST_BRACKET} m. Add a node there, or set components.body.model to rigid",
                "nodes",
            )
    frequencies, shapes = reduce(model, nodes.tolist(), _FIXED_INTERFACE_MODES)
    at_points = shapes[:, nodes, :3] + np.cross(shapes[:, nodes, 3:], brackets)
    np.savez(target, frequencies=frequencies, shapes=at_points)


def prepare_body(path: Path, points: dict[str, Vec3], max_frequency: float, seat: Vec3 | None = None) -> Prepared:
    frame = validated(FrameSpec, load(path, BODY))
    key = digest(source_digest(Path(__file__).parent), frame.model_dump_json(), repr(points))
    with np.load(cached(f"bodies/{key}.npz", lambda target: _reduce(frame, points, target))) as reduced:
        kept = reduced["frequencies"] <= max_frequency
        frequencies, shapes = reduced["frequencies"][kept], reduced["shapes"][kept]
    data = BodyData(
        angular_frequencies=(2.0 * np.pi * frequencies).tolist(),
        shapes=[[Vec3(*shape) for shape in point] for point in shapes.transpose(1, 0, 2).tolist()],
    )
    body = FlexibleBody(mode=[Mode() for _ in frequencies], attachment=[Point(name) for name in points])
    count = len(frequencies)
    return Prepared(body, data, {"dof": count, "states": 2 * count, "modes": count})
