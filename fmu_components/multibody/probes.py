"""What is read from the modes of flexible bodies: motion and section loads at points, and raw modal amplitudes."""

import math

from fmu_components.core.declaration import Output, Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import ZERO, Vec3, combine, cross, dot
from fmu_components.multibody.blocks import ZERO6, Vec6, angular, linear, point_motion
from fmu_components.multibody.model import Mechanism


class ProbeData(Struct):
    flexible: int
    frame: int
    rest: Vec3
    shapes: list[Vec3]
    loads: list[Vec6]
    """The section's force and moment in each mode."""


class Probe(Struct):
    displacement: Vec3 = Output(0.0, "m", "Elastic displacement in axes that turn with the body, at first the world's")
    acceleration: Vec3 = Output(0.0, "m/s2", "Acceleration with its elastic part, without gravity, in the same axes")
    force: Vec3 = Output(0.0, "N", "Force in the section, in its axes; x is positive in tension")
    moment: Vec3 = Output(0.0, "N.m", "Moment in the section, in its axes; x is the torque")
    bending_moment: float = Output(0.0, "N.m", "Magnitude of the moment across the section's x")


class RawModeData(Struct):
    flexible: int
    shares: list[float]
    """Its amplitude in each orthogonal mode."""


class RawMode(Struct):
    amplitude: float = Output(0.0, "m", "Amplitude of a static or dynamic mode, scaled to a peak displacement of 1")


class ReadingData(Struct):
    probes: list[ProbeData]
    raw_modes: list[RawModeData]


@kernel
def read_modes(data: ReadingData, probes: list[Probe], raw_modes: list[RawMode], d: Mechanism) -> float:
    """Returns the largest turn of a node from its frame."""
    _read_probes(data.probes, probes, d)
    _read_raw_modes(data.raw_modes, raw_modes, d)
    square = 0.0
    for flexible in d.flexibles:
        for node in flexible.nodes:
            square = max(square, dot(node.angle, node.angle))
    return math.sqrt(square)


@kernel
def _read_probes(data: list[ProbeData], probes: list[Probe], d: Mechanism) -> None:
    for own, probe in zip(data, probes):
        u = u_rate = u_acceleration = ZERO
        load = ZERO6
        for mode, shape, per_mode in zip(d.flexibles[own.flexible].modes, own.shapes, own.loads):
            u += mode.amplitude * shape
            u_rate += mode.rate * shape
            u_acceleration += mode.acceleration * shape
            load += mode.amplitude * per_mode
        frame = d.bodies[own.frame]
        lever, w = frame.R @ (own.rest + u), angular(frame.velocity)
        carried = point_motion(frame.acceleration, lever) + cross(w, cross(w, lever) + 2.0 * (frame.R @ u_rate))
        probe.displacement, probe.acceleration = u, combine(carried, frame.R) + u_acceleration
        probe.force, probe.moment, probe.bending_moment = linear(load), angular(load), math.sqrt(load.v**2 + load.w**2)


@kernel
def _read_raw_modes(data: list[RawModeData], raw_modes: list[RawMode], d: Mechanism) -> None:
    for own, raw in zip(data, raw_modes):
        amplitude = 0.0
        for mode, share in zip(d.flexibles[own.flexible].modes, own.shares):
            amplitude += share * mode.amplitude
        raw.amplitude = amplitude
