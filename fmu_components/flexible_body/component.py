"""The car body's elastic modes: q̈ + 2 ζ ω q̇ + ω² q = Σ shape · force, by the trapezoidal rule.

The modes are those of the free body, so they are orthogonal to its rigid motion, which the chassis carries. Forces
count from their values at the start. The body steps after the chassis, with the forces at the end of the step, and
tells the chassis how each point will answer in the next.
"""

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import InputPort, Output, OutputPort, Parameter, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import simd_range
from fmu_components.core.modes import ModalState
from fmu_components.core.ports import AttachmentLoad, AttachmentMotion
from fmu_components.core.vectors import ZERO, ZERO_MATRIX, Vec3, dot, outer, to_sym3
from fmu_components.flexible_body.groups import POINTS, ZERO_GROUP, Group, group_of, total, vectors_of

_FIRST_STEP = 0.001
"""The step for which the mobility is given until the real one is known."""
_MODES_AT_ONCE = 4


class BodyData(Struct):
    angular_frequencies: list[float]
    shapes: list[list[Group]]
    """For each group of attachments, their displacements in each mode."""
    seat: list[Vec3]
    """The seat point's displacement in each mode. Empty if there is no seat."""


class BodyMode(ModalState):
    force: float
    free_rate: float
    """The mean rate over the next step if no force acts."""
    admittance: float
    """End-of-step acceleration per force."""


class Point(Struct):
    load: AttachmentLoad = InputPort()
    motion: AttachmentMotion = OutputPort()
    start_force: Vec3


class FlexibleBody(Component):
    """Elastic modes of the car body, coupled to the chassis at its attachment points."""

    identifier = "flexible_body"
    max_step = 0.0025

    damping_ratio: float = Parameter(0.03, "1", "Damping ratio of every mode", minimum=0.0, tunable=False)
    largest_deflection: float = Output(0.0, "m", "Largest elastic deflection of any attachment point")
    seat_elastic_acceleration: Vec3 = Output(
        0.0, "m/s2", "Elastic acceleration of the seat point, in body axes", recorded=False
    )
    mode: list[BodyMode]
    attachment: list[Point]
    known_step: float
    deflections: Group
    free_velocities: Group
    """The sums over the modes for the group at hand. In a local variable the compiler would take them apart."""

    @kernel
    def initialize(self, m: BodyData) -> int:
        for point in self.attachment:
            point.start_force = point.load.force
        _set_mobility(self, m, _FIRST_STEP)
        return OK

    @kernel
    def step(self, m: BodyData, dt: float) -> int:
        if abs(dt - self.known_step) > 1e-12 * dt:
            _set_mobility(self, m, dt)
        _gather_forces(self, m)
        for index in simd_range(len(self.mode)):
            _advance(self.mode[index], m.angular_frequencies[index], self.damping_ratio, dt)
        _report(self, m)
        return OK

    @kernel
    def derive(self, m: BodyData) -> int:
        _gather_forces(self, m)
        for mode, omega in zip(self.mode, m.angular_frequencies):
            mode.amplitude_rate = mode.free_rate = mode.rate
            mode.acceleration = mode.force - omega * (2.0 * self.damping_ratio * mode.rate + omega * mode.amplitude)
        _report(self, m)
        return OK


@kernel
def _force(points: list[Point], index: int) -> Vec3:
    return points[index].load.force - points[index].start_force if index < len(points) else ZERO


@kernel
def _gather_forces(d: FlexibleBody, m: BodyData) -> None:
    for mode in d.mode:
        mode.force = 0.0
    for number, shapes in enumerate(m.shapes):
        points, n = d.attachment, POINTS * number
        forces = group_of(_force(points, n), _force(points, n + 1), _force(points, n + 2), _force(points, n + 3))
        for mode, shape in zip(d.mode, shapes):
            mode.force += total(shape * forces)


@kernel
def _set_mobility(d: FlexibleBody, m: BodyData, dt: float) -> None:
    d.known_step = dt
    for mode, omega in zip(d.mode, m.angular_frequencies):
        mode.admittance = 1.0 / (1.0 + d.damping_ratio * omega * dt + 0.25 * (omega * dt) ** 2)
    for index, point in enumerate(d.attachment):
        mobility = ZERO_MATRIX
        for mode, group in zip(d.mode, m.shapes[index // POINTS]):
            shape = vectors_of(group)[index % POINTS]
            mobility += 0.25 * dt * mode.admittance * outer(shape, shape)
        point.motion.mobility = to_sym3(mobility)


@kernel
def _free_acceleration(mode: BodyMode, omega: float, zeta: float, dt: float) -> float:
    """At the end of a step without force."""
    rate = mode.rate + 0.5 * dt * mode.acceleration
    amplitude = mode.amplitude + dt * mode.rate + 0.25 * dt * dt * mode.acceleration
    return -mode.admittance * omega * (2.0 * zeta * rate + omega * amplitude)


@kernel
def _advance(mode: BodyMode, omega: float, zeta: float, dt: float) -> None:
    acceleration = _free_acceleration(mode, omega, zeta, dt) + mode.admittance * mode.force
    mean = 0.5 * (mode.acceleration + acceleration)
    mode.amplitude += dt * (mode.rate + 0.5 * dt * mean)
    mode.rate += dt * mean
    mode.acceleration = acceleration
    mode.free_rate = mode.rate + 0.25 * dt * (acceleration + _free_acceleration(mode, omega, zeta, dt))


@kernel
def _add_modes(d: FlexibleBody, shapes: list[Group], first: int, count: int) -> None:
    deflections, free_velocities = d.deflections, d.free_velocities
    for offset in range(count):
        mode, shape = d.mode[first + offset], shapes[first + offset]
        deflections += mode.amplitude * shape
        free_velocities += mode.free_rate * shape
    d.deflections, d.free_velocities = deflections, free_velocities


@kernel
def _report(d: FlexibleBody, m: BodyData) -> None:
    points, largest = d.attachment, 0.0
    for number, shapes in enumerate(m.shapes):
        d.deflections = d.free_velocities = ZERO_GROUP
        whole = len(shapes) - len(shapes) % _MODES_AT_ONCE
        for first in range(0, whole, _MODES_AT_ONCE):
            _add_modes(d, shapes, first, _MODES_AT_ONCE)
        for first in range(whole, len(shapes)):
            _add_modes(d, shapes, first, 1)
        for place in range(POINTS):
            if POINTS * number + place < len(points):
                motion, deflection = points[POINTS * number + place].motion, vectors_of(d.deflections)[place]
                motion.deflection, motion.free_velocity = deflection, vectors_of(d.free_velocities)[place]
                largest = max(largest, dot(deflection, deflection))
    seat = ZERO
    for mode, shape in zip(d.mode, m.seat):
        seat += mode.acceleration * shape
    d.largest_deflection, d.seat_elastic_acceleration = largest**0.5, seat
