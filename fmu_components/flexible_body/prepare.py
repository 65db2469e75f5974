"""From the car body's structure and the vehicle's attachment points to the flexible body FMU's data."""

from fmu_components.core.component import Prepared
from fmu_components.core.vectors import Vec3
from fmu_components.flexible_body.component import BodyData, BodyMode, FlexibleBody, Point
from fmu_components.flexible_body.groups import grouped
from fmu_components.multibody.structures import Structure
from fmu_components.structure.modes import chosen_modes
from fmu_components.structure.source import LONGEST_BRACKET


def prepare_body(structure: Structure, points: dict[str, Vec3], seat: Vec3 | None = None) -> Prepared:
    """The seat carries no load, so it is no part of the interface."""
    spec, placement, (source, *more), _, notes = structure
    if more:
        raise spec.error("the body FMU holds one piece; set components.body.model to in_chassis", "segments")
    attached, seats = [placement.own(point) for point in points.values()], [placement.own(seat)] if seat else []
    found = [source.holder(position) for position in attached]
    distances = {f"attachment '{name}'": distance for name, (_, _, distance) in zip(points, found)}
    distances |= {"seat": source.output_distance(seats[0])} if seat else {}
    for name, distance in distances.items():
        if distance > LONGEST_BRACKET:
            raise spec.error(
                f"the vehicle's {name} is {distance:.2f} m from the nearest point of the body's structure, and the "
                f"limit is {LONGEST_BRACKET} m. Add a point there, or set components.body.model to rigid",
                "file",
            )
    reduced, holders, watched = source.reduced([holder for holder, _, _ in found], seats)
    modes = chosen_modes(reduced, spec)
    shapes = [
        [Vec3(*shape) for shape in placement.motion(modes.at(point, position))[:3].T.tolist()]
        for point, position in zip(holders + watched, attached + seats)
    ]
    data = BodyData(
        angular_frequencies=modes.angular_frequencies.tolist(),
        shapes=grouped(shapes[: len(points)]),
        seat=shapes[-1] if seat else [],
    )
    count = len(modes.angular_frequencies)
    body = FlexibleBody(
        damping_ratio=spec.damping_ratio,
        mode=[BodyMode() for _ in range(count)],
        attachment=[Point(name) for name in points],
    )
    if spec.outputs or spec.record_modes:
        notes = [*notes, "the body's `outputs` and `record_modes` need components.body.model: in_chassis"]
    size = {"dof": count, "states": 2 * count, "modes": count}
    return Prepared(body, data, size, tuple(notes))
