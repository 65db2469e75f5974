"""The structure of a described flexible body: where it lies, and in how many pieces."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fmu_components.core.schema import Schema
from fmu_components.core.vectors import IDENTITY, Vec3
from fmu_components.multibody.description import BodySpec, LinkSpec
from fmu_components.multibody.scope import Scope, body_axes
from fmu_components.structure.arrays import Array, Placement
from fmu_components.structure.description import FlexibleSpec
from fmu_components.structure.frame import frame_of, straight_frame
from fmu_components.structure.source import FrameSource, Source, read_source


class Structure(NamedTuple):
    spec: FlexibleSpec
    placement: Placement
    pieces: list[Source]
    """Several for a rod in segments, of which each starts where the last ends."""
    outputs: dict[str, Array]
    """In its own axes."""


def structure_of(scope: Scope, name: str, part: BodySpec | LinkSpec, spec: FlexibleSpec) -> Structure:
    """Beams that the part describes itself get the density that gives it its `mass`, if it has one."""

    def world(point: str | tuple[float, float, float], user: Schema, key: str) -> Vec3:
        if isinstance(part, BodySpec) and (not isinstance(point, str) or point in part.points):
            return scope.on_body(part, point, key)
        return scope.point(point, user, key)

    axes = np.array(body_axes(part) if isinstance(part, BodySpec) else IDENTITY)
    placement = Placement(np.array(world((0.0, 0.0, 0.0), part, "origin")), np.diag((1.0, scope.mirror, 1.0)) @ axes)

    def own(point: str | tuple[float, float, float], user: Schema, key: str) -> Array:
        return placement.own(world(point, user, key)).round(12) + 0.0  # the same on either side of a vehicle

    outputs = {key: own(point, spec, "outputs") for key, point in spec.outputs.items()}
    if spec.file:
        return Structure(spec, placement, [read_source(spec.file)], outputs)
    if not spec.section:
        frames = [frame_of(spec, own)]
    elif ends := part.rod if isinstance(part, BodySpec) else part.points:
        first, last = (own(end, part, "rod" if isinstance(part, BodySpec) else "points") for end in ends)
        joints = np.linspace(first, last, spec.segments + 1)
        frames = [straight_frame(spec, spec.section, spec.up, start, end) for start, end in pairwise(joints)]
    else:
        raise spec.error(f"`section` is for a body with a `rod`; give '{name}' one, or `beams`", "section")
    if part.mass:
        lumped, whole = sum(frame.lumped.sum() for frame in frames), sum(frame.cloud()[1].sum() for frame in frames)
        if lumped > 0.99 * part.mass:
            raise spec.error(f"the `masses` of '{name}' leave nothing of its {part.mass:g} kg for the beams", "masses")
        frames = [replace(each, density=each.density * (part.mass - lumped) / (whole - lumped)) for each in frames]
    return Structure(spec, placement, [FrameSource(frame) for frame in frames], outputs)
