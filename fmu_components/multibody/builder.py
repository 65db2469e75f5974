"""From described parts to the engine's data and state."""

import math
from collections.abc import Callable, Collection

from fmu_components.core.vectors import (
    IDENTITY,
    X_AXIS,
    Y_AXIS,
    Z_AXIS,
    Mat3,
    Vec3,
    combine,
    cross,
    dot,
    norm,
    outer,
    times,
    unit,
)
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.connections import Ends, Joint, JointData, LineData, LineElement
from fmu_components.multibody.description import (
    MAX_BODIES,
    BodySpec,
    BushingSpec,
    DistanceSpec,
    JointSpec,
    LineSpec,
    LinkSpec,
    SpringSpec,
    refuse_large,
)
from fmu_components.multibody.engine import DIVERGED, NO_EQUILIBRIUM
from fmu_components.multibody.exposed import BodyMotion, Spring
from fmu_components.multibody.flexing import FlexibleBuilder, rigid_body
from fmu_components.multibody.inertia import described_body, rod
from fmu_components.multibody.installing import installed_bushing, installed_spring
from fmu_components.multibody.model import Mechanism, MechanismData
from fmu_components.multibody.ordering import Pattern
from fmu_components.multibody.scope import Scope
from fmu_components.multibody.sparse import Pair
from fmu_components.multibody.stateful_builder import StatefulBuilder, StatefulKind
from fmu_components.multibody.structures import structure_of
from fmu_components.reading.schema import Schema
from fmu_components.reading.tabulated import knots

_ASSEMBLY_TOLERANCE = 1e-5
"""In m. A joint's points that are closer than this are taken to meet."""

CONSTRAINED = {  # along x, y, z and about x, y, z
    "bushing": (0, 0, 0, 0, 0, 0),
    "spherical": (1, 1, 1, 0, 0, 0),
    "revolute": (1, 1, 1, 1, 1, 0),
    "prismatic": (1, 1, 0, 1, 1, 1),
    "cylindrical": (1, 1, 0, 1, 1, 0),
    "universal": (1, 1, 1, 0, 1, 0),
    "fixed": (1, 1, 1, 1, 1, 1),
}


def _axes(z: Vec3, x: Vec3 | None) -> Mat3:
    """A joint's axes. x is the given direction made square to z; by default world x, or y if z is nearer to x."""
    z = unit(z)
    y = unit(cross(z, x or (X_AXIS if abs(z.x) < 0.8 else Y_AXIS)))
    return Mat3(cross(y, z), y, z)


def _batches(joints: list[JointData], chosen: Collection[int], by_turning: bool = False) -> list[list[int]]:
    """The chosen joints, in groups that agree in `is_compliant` and, if asked, in `resists_turning`."""
    alike: dict[tuple[bool, bool], list[int]] = {}
    for index in sorted(chosen):
        joint = joints[index]
        alike.setdefault((joint.ends.is_compliant, by_turning and joint.resists_turning), []).append(index)
    return [*alike.values()]


class Builder:
    """Collects parts under their full names. `finish` fixes the elimination order."""

    def __init__(self, gravity: Vec3, spectral_radius: float, omitted: Collection[StatefulKind] = ()) -> None:
        """The stateful elements of the `omitted` kinds are off."""
        self.data = MechanismData(gravity=gravity, spectral_radius=spectral_radius)
        self.state = Mechanism(bodies=[Body("ground")])
        self.stateful = StatefulBuilder(self.data, self.state, omitted)
        self.flexible_builder = FlexibleBuilder(self.data, self.state, self.add_body)
        self.bodies = {"ground": 0}
        self.joints: dict[str, int] = {}
        self.lines: dict[str, int] = {}
        self.springs: list[Spring] = []
        self._file_notes: list[str] = []
        self.constraint = BushingSpec()
        """The rates in the directions that an ideal joint constrains. To be set once the bodies' masses are known."""
        self.driven: set[tuple[str, int]] = set()
        """Joints and directions that prescribed motion constrains. To be filled before the parts are added."""
        self.constrained: dict[str, tuple[int, ...]] = {}

    def add_bodies(self, scopes: list[Scope], is_flexible: Callable[[str], bool] = lambda _: True) -> None:
        """A body with a structure that is not `is_flexible`, or has no modes, is rigid with that structure's mass."""
        refuse_large(scope.parts for scope in scopes)
        for scope in scopes:
            parts: list[tuple[str, BodySpec | LinkSpec]] = [*scope.parts.bodies.items(), *scope.parts.links.items()]
            for name, part in parts:
                full_name = scope.qualified(name)
                if not (flexible := part.flexible):
                    self.add_body(full_name, self._described(scope, name, part), part)
                    continue
                structure = structure_of(scope, name, part, flexible)
                self.flexible_builder.notes += structure.notes
                if is_flexible(full_name) and (flexible.modes or flexible.outputs):
                    self.flexible_builder.add(full_name, structure)
                else:
                    self.add_body(full_name, rigid_body(structure), part)

    def _described(self, scope: Scope, name: str, part: BodySpec | LinkSpec) -> Body:
        if isinstance(part, BodySpec):
            return described_body(scope, name, part)
        return rod(part.mass, *self._two_points(scope, part), part.radius)

    def add_connections(self, scopes: list[Scope]) -> None:
        for scope in scopes:
            for name, joint in scope.parts.joints.items():
                self._add_described_joint(scope, name, joint)
            for name, link in scope.parts.links.items():
                self._add_link_joints(scope, name, link)
            for name, line in (*scope.parts.distances.items(), *scope.parts.springs.items()):
                self.add_line(scope, name, line)

    def add_body(self, name: str, body: Body, spec: Schema) -> int:
        if len(self.bodies) > MAX_BODIES:
            raise spec.error(f"the model has more than the limit of {MAX_BODIES} bodies")
        self._append(self.bodies, name, spec)
        self.state.bodies.append(body)
        return self.bodies[name]

    def merge_into(self, index: int, part: Body) -> None:
        """Fix `part` to a body, whose mass centre moves while the points on it stay where they are."""
        body = self.state.bodies[index]
        gap, total = part.position - body.position, body.mass + part.mass
        shift = part.mass / total * gap
        body.inertia += part.inertia + body.mass * part.mass / total * (dot(gap, gap) * IDENTITY - outer(gap, gap))
        body.mass, body.position = total, body.position + shift
        for ends in self.all_ends():
            if ends.bodies.a == index:
                ends.arm_a -= shift
            if ends.bodies.b == index:
                ends.arm_b -= shift
        for rotor in self.data.rotors:
            if rotor.carrier == index:
                rotor.hub -= shift

    def add_joint(
        self, name: str, ends: Ends, axes: Mat3, constrained: tuple[int, ...], free: BushingSpec, spec: Schema
    ) -> int:
        self.constrained[name] = tuple(held or (name, index) in self.driven for index, held in enumerate(constrained))
        free, own_damping, notes = installed_bushing(free)
        self._file_notes += notes
        sources = [self.constraint if held else free for held in self.constrained[name]]
        stiffness = [(*source.stiffness, *source.angular_stiffness)[i] for i, source in enumerate(sources)]
        damping = [
            rate * self.constraint.damping_time if held else own
            for rate, own, held in zip(stiffness, own_damping, self.constrained[name])
        ]
        doubling = [source.doubles_at[i] for i, source in enumerate(sources[:3])]
        data = JointData(
            ends=ends,
            axes=axes,
            stiffness=Vec3(*stiffness[:3]),
            progression=Vec3(*(1.0 / length if length else 0.0 for length in doubling)),
            damping=Vec3(*damping[:3]),
            angular_damping=Vec3(*damping[3:]),
            resists_turning=any(stiffness[3:] + damping[3:]),
        )
        self._append(self.joints, name, spec)
        self.data.joints.append(data)
        self.state.joints.append(Joint(angular_stiffness=Vec3(*stiffness[3:])))
        self.stateful.add_to_joint(name, free, self.constrained[name], spec)
        return self.joints[name]

    def add_line(self, scope: Scope, name: str, spec: LineSpec) -> int:
        start, end = self._two_points(scope, spec)
        data = LineData(
            ends=self.attached(*self._two_bodies(scope, name, spec), start, end, spec), length=norm(end - start)
        )
        line = LineElement()
        if isinstance(spec, SpringSpec):
            spec, notes = installed_spring(spec, data.length)
            self._file_notes += notes
            if spec.free_length is not None and spec.preload:
                raise spec.error(f"spring '{name}' takes `preload` or `free_length`, not both", "free_length")
            if spec.free_length is not None and not spec.rate:
                cause = f"`free_length` needs a `rate`; the `curve` of '{name}' counts from the design length"
                raise spec.error(cause, "free_length")
            data.damping, data.curve, data.damping_curve = spec.damping, knots(spec.curve), knots(spec.damping_curve)
            line.stiffness = spec.rate
            line.preload = spec.preload if spec.free_length is None else spec.rate * (spec.free_length - data.length)
            if spec.rate:
                spring = Spring(scope.qualified(name), rate=spec.rate, preload=line.preload, line=len(self.lines))
                self.springs.append(spring)
        elif isinstance(spec, DistanceSpec):
            if spec.length and abs(spec.length - data.length) > _ASSEMBLY_TOLERANCE:
                cause = f"the initial positions violate distance '{name}': its points are {data.length:.7g} m apart"
                raise spec.error(cause, "length")
            line.stiffness = self.constraint.stiffness[0]
            data.damping = line.stiffness * self.constraint.damping_time
        self._append(self.lines, scope.qualified(name), spec)
        self.data.lines.append(data)
        self.state.lines.append(line)
        if isinstance(spec, SpringSpec):
            self.stateful.add_to_spring(name, spec)
        return len(self.lines) - 1

    def body_index(self, scope: Scope, name: str, user: Schema, key: str) -> int:
        return self.bodies[scope.full_name("bodies", name, user, key)]

    def ends(self, a: int, b: int, point_a: Vec3, point_b: Vec3) -> Ends:
        bodies = self.state.bodies
        return Ends(bodies=Pair(a=a, b=b), arm_a=point_a - bodies[a].position, arm_b=point_b - bodies[b].position)

    def attached(self, a: int, b: int, point_a: Vec3, point_b: Vec3, spec: Schema) -> Ends:
        return self.ends(
            self.flexible_builder.holder(a, point_a, spec),
            self.flexible_builder.holder(b, point_b, spec),
            point_a,
            point_b,
        )

    def all_ends(self) -> list[Ends]:
        return [joint.ends for joint in self.data.joints] + [line.ends for line in self.data.lines]

    def finish(self, read_joints: Collection[int] | None = None) -> tuple[MechanismData, Mechanism]:
        """`read_joints` are the only elements whose loads the owner reads after a step. By default it reads all."""
        edges = [(ends.bodies.a, ends.bodies.b) for ends in self.all_ends()]
        pattern = Pattern(len(self.bodies), edges + self.flexible_builder.edges())
        self.flexible_builder.finish(pattern, edges, self.constraint)
        for ends in self.all_ends():
            ends.bodies = pattern.pair(ends.bodies.a, ends.bodies.b)
        self.data.levels, self.state.system = pattern.levels, pattern.system()
        joints, lines = self.data.joints, self.data.lines
        reads_all = read_joints is None
        read = {index for index, joint in enumerate(joints) if reads_all or joint.ends.is_compliant}
        read |= {*(read_joints or ()), *(friction.joint for friction in self.data.frictions)}
        mounts = {rubber.joint for rubber in self.data.rubbers} | {fluid.joint for fluid in self.data.hydromounts}
        self.data.joint_batches = _batches(joints, range(len(joints)), by_turning=True)
        self.data.read_batches, self.data.mount_batches = _batches(joints, read), _batches(joints, mounts)
        self.data.read_lines = [index for index, line in enumerate(lines) if reads_all or line.ends.is_compliant]
        return self.data, self.state

    def size(self, more_dof: int = 0) -> dict[str, int]:
        """Once finished. The nodes of flexible bodies only follow the modes, so they do not count."""
        modes = sum(len(flexible.modes) for flexible in self.data.flexibles)
        nodes = {node for _, node in self.flexible_builder.frames_and_nodes()}
        dof = 6 * (len(self.bodies) - 1 - len(nodes)) + modes + more_dof
        return {"dof": dof, "states": 2 * dof + self.stateful.states, "modes": modes}

    def notes(self) -> list[str]:
        """On the files of its parts."""
        return [*self.flexible_builder.notes, *dict.fromkeys(self._file_notes)]

    def motions(self) -> list[BodyMotion]:
        return [BodyMotion(name) for name, index in self.bodies.items() if index]

    def failures(self) -> dict[int, str]:
        causes = {
            DIVERGED: "the motion diverged, most of all at body '{}'; try a shorter step, and check the loads on it",
            NO_EQUILIBRIUM: "there is no static equilibrium: body '{}' keeps moving; check what holds it",
        }
        return {
            base + index: cause.format(name) for base, cause in causes.items() for name, index in self.bodies.items()
        }

    @staticmethod
    def _append(index: dict[str, int], name: str, spec: Schema) -> None:
        if name in index:
            raise spec.error(f"the name '{name}' is used twice")
        index[name] = len(index)

    def _add_described_joint(self, scope: Scope, name: str, spec: JointSpec) -> None:
        points = (spec.at, spec.at) if spec.at else spec.points
        if not points or (spec.at and spec.points):
            raise spec.error(f"joint '{name}' needs either `at` or `points`{spec.as_written().hint}", code="missing")
        on_a, on_b = (scope.point(point, spec, "at" if spec.at else "points") for point in points)
        if spec.axis and spec.towards:
            raise spec.error(f"joint '{name}' takes `axis` or `towards`, not both", "towards")
        z = scope.point(spec.towards, spec, "towards") - on_a if spec.towards else scope.direction(spec.axis or Z_AXIS)
        axes = _axes(z, scope.direction(spec.x_axis) if spec.x_axis else None)
        if not math.isclose(norm(axes.x), 1.0):
            raise spec.error(f"joint '{name}' has an axis of zero length, or an `x_axis` along it")
        if spec.type == "universal" and not (
            spec.x_axis and abs(dot(unit(scope.direction(spec.x_axis)), axes.z)) < 1e-3
        ):
            raise spec.error(f"universal joint '{name}' needs an `x_axis` on its first body, square to its `axis`")
        if spec.type == "bushing" and not spec.bushing:
            raise spec.error(f"joint '{name}' needs a `type` or a `bushing`", code="missing")
        constrained = CONSTRAINED[spec.type]
        violation = combine(times(Vec3(*constrained[:3]), axes @ (on_b - on_a)), axes)
        if norm(violation) > _ASSEMBLY_TOLERANCE:
            cause = f"the initial positions violate joint '{name}': its points are {norm(violation) * 1e3:.4g} mm apart"
            raise spec.error(cause, "points")
        free = scope.spec("bushings", spec.bushing, spec, "bushing") if spec.bushing else BushingSpec()
        ends = self.attached(*self._two_bodies(scope, name, spec), on_a + violation, on_b, spec)
        self.add_joint(scope.qualified(name), ends, axes, constrained, free, spec)

    def _add_link_joints(self, scope: Scope, name: str, spec: LinkSpec) -> None:
        points, link = self._two_points(scope, spec), self.bodies[scope.qualified(name)]
        x = unit(points[1] - points[0])
        axes = _axes(cross(x, Z_AXIS if abs(x.z) < 0.9 else X_AXIS), x)
        for end, body, point, bushing in zip("ab", self._two_bodies(scope, name, spec), points, spec.bushings):
            rates = scope.spec("bushings", bushing, spec, "bushings")
            ends = self.attached(body, link, point, point, spec)
            self.add_joint(scope.qualified(f"{name}_{end}"), ends, axes, CONSTRAINED["bushing"], rates, spec)

    def _two_bodies(self, scope: Scope, name: str, spec: JointSpec | LineSpec) -> tuple[int, int]:
        a, b = (self.bodies[scope.full_name("bodies", body, spec, "bodies", f"'{name}'")] for body in spec.bodies)
        if a == b:
            raise spec.error(f"both ends of '{name}' are on the body '{spec.bodies[0]}'", "bodies")
        return a, b

    @staticmethod
    def _two_points(scope: Scope, spec: LineSpec) -> tuple[Vec3, Vec3]:
        start, end = (scope.point(point, spec, "points") for point in spec.points)
        if norm(end - start) < 1e-6:
            raise spec.error("the two points coincide", "points")
        return start, end
