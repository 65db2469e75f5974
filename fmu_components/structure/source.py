"""A structure that things can be attached to: a beam frame, which is reduced once they are known, or a body file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fmu_components.core.cache import cached, digest, source_digest
from fmu_components.core.errors import InputError, Location
from fmu_components.reading.consulted import consult
from fmu_components.reading.document import load
from fmu_components.reading.schema import validated
from fmu_components.reading.shipped import BODY
from fmu_components.structure.arrays import Array, MassProperties, mass_properties, nearest, one_thread
from fmu_components.structure.body import ReducedBody
from fmu_components.structure.description import FrameSpec
from fmu_components.structure.frame import Frame, frame_of
from fmu_components.structure.storage import is_body_file, load_body, save_body

LONGEST_BRACKET = 0.15
"""In m. What is attached or watched is held by a rigid bracket on the nearest point that the structure offers."""
MAX_INTERFACE_POINTS = 100


@dataclass(frozen=True)
class FrameSource:
    frame: Frame
    where: Location | None

    @cached_property
    def properties(self) -> MassProperties:
        return mass_properties(*self.frame.cloud())

    def holder(self, position: Array) -> tuple[int, str, float]:
        """The nearest place to attach to, its name, and its distance."""
        node, distance = nearest(self.frame.nodes, position)
        return node, self.frame.names[node], distance

    def named_points(self) -> dict[str, Array]:
        return dict(zip(self.frame.names, self.frame.nodes))

    def output_distance(self, position: Array) -> float:
        return self.frame.nearest_section(position)[2]

    def reduced(self, holders: list[int], outputs: list[Array]) -> tuple[ReducedBody, list[int], list[int]]:
        """The body, and which of its points are the holders and the outputs."""
        frame, interface = self.frame, sorted(set(holders)) or [0]

        def make(target: Path) -> None:
            from fmu_components.structure.craig_bampton import MechanismError
            from fmu_components.structure.frame_reduction import reduce_frame

            named = {f"output{number}": position for number, position in enumerate(outputs)}
            try:
                with one_thread():
                    save_body(reduce_frame(frame, interface, named, "beam frame"), target)
            except MechanismError:
                cause = "some of these beams are so much softer than the rest that the frame is a mechanism"
                raise InputError(f"{cause}; a bare number in a section is in m", self.where) from None

        beams = [
            (beam.nodes, beam.axes.tolist(), beam.section, beam.youngs_modulus, beam.shear_modulus)
            for beam in frame.beams
        ]
        given = frame.names, frame.density, frame.dynamic_modes, beams, interface
        arrays = (each.tobytes() for each in (frame.nodes, frame.lumped, *outputs))
        key = digest(source_digest(Path(__file__)), repr(given), *arrays)
        body = load_body(cached(f"bodies/{key}.npz", make))
        return body, [interface.index(node) for node in holders], list(range(len(interface), len(body.points.names)))


@dataclass(frozen=True)
class FileSource:
    body: ReducedBody

    @property
    def properties(self) -> MassProperties:
        return self.body.properties

    def holder(self, position: Array) -> tuple[int, str, float]:
        points = self.body.points
        point, distance = nearest(points.positions[: points.interface], position)
        return point, points.names[point], distance

    def named_points(self) -> dict[str, Array]:
        return dict(zip(self.body.points.names, self.body.points.positions))

    def own_outputs(self) -> dict[str, Array]:
        """Those that the body was reduced with."""
        return dict(list(self.named_points().items())[self.body.points.interface :])

    def output_distance(self, position: Array) -> float:
        return nearest(self.body.points.positions, position)[1]

    def reduced(self, holders: list[int], outputs: list[Array]) -> tuple[ReducedBody, list[int], list[int]]:
        """Of two points in one place the later is watched, since it may have a section."""
        backward = self.body.points.positions[::-1]
        return self.body, holders, [len(backward) - 1 - nearest(backward, position)[0] for position in outputs]


Source = FrameSource | FileSource
_LATEST: dict[str, FrameSource] = {}
"""The frame that was read last, by its description, since run after run has the same."""


def read_source(path: Path) -> Source:
    if is_body_file(path):
        return FileSource(load_body(consult(path)))
    if path.suffix.lower() in (".inp", ".mtx", ".sti", ".op4", ".sid", ".sid_fem", ".bdf"):
        raise InputError("is a finite-element file; make a body file of it with `jounce reduce`", Location(path))
    spec = validated(FrameSpec, load(path, BODY))
    if not (source := _LATEST.get(key := repr(spec))):
        _LATEST.clear()
        source = _LATEST[key] = FrameSource(frame_of(spec), spec.where())
    return source
