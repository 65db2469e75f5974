"""The modes of a flexible body, and how they share inertia with its floating frame.

The frame follows the mean axes, and the modes φ have unit mass. Let s be the position from the mass centre,
r = s + Σ q φ, w the frame's angular velocity in its own axes, and N = ∫ r φᵀ dm for each mode. Then (Shabana, Dynamics
of Multibody Systems):

    mode:   q̈ + 2 ζ ω q̇ + ω² q + ẇ·∫ r x φ dm + 2 w·∫ ṙ x φ dm + wᵀ N w - w² tr N = forces of the nodes
    frame:  J(q) ẇ + w x J(q) w + Σ q̈ ∫ r x φ dm + 2 ∫ r x (w x ṙ) dm = moments

N changes with the deflection only among the lowest modes, which hold nearly all of it.
"""

from __future__ import annotations

from typing import NamedTuple

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel, packed
from fmu_components.core.modes import ModalState
from fmu_components.core.vectors import Mat3, Vec3, combine, cross, dot, transpose
from fmu_components.multibody.blocks import angular
from fmu_components.multibody.bodies import Body, Scheme, step_weights


@packed
class Moments(NamedTuple):
    """∫ a bᵀ dm, as the vector ∫ a x b dm and the symmetric part."""

    x: float
    y: float
    z: float
    xx: float
    yy: float
    zz: float
    yz: float
    zx: float
    xy: float

    @kernel
    def __add__(self, other: Moments) -> Moments:  # type: ignore[override]
        return Moments(*(a + b for a, b in zip(self, other)))

    @kernel
    def __rmul__(self, factor: float) -> Moments:  # type: ignore[override]
        return Moments(*(factor * each for each in self))


_NO_MOMENTS = Moments(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


class ModeData(Struct):
    stiffness: float
    damping: float
    moments: Moments
    """∫ s φᵀ dm."""
    products: list[Moments]
    """∫ φᵢ φᵀ dm with each of the lowest modes, if this is one of them."""


class Mode(ModalState):
    filtered: float
    admittance: float
    """The inverse of its entry in the system matrix."""
    change: float
    """Its part of the solution: first without the nodes' forces, then with them."""


class ModeSums(Struct):
    """Over all modes. Summed in memory they stay in vectors, which the compiler would take apart in each round."""

    spread: Moments
    """Σ q (∫ s φᵀ dm + N)."""
    spreading: Moments
    """Σ q̇ N."""
    reaction: Moments
    """Σ q̈ N."""


def moments_of(A: Mat3) -> Moments:
    S = 0.5 * (A + transpose(A))
    return Moments(A.y.z - A.z.y, A.z.x - A.x.z, A.x.y - A.y.x, S.x.x, S.y.y, S.z.z, S.y.z, S.z.x, S.x.y)


@kernel
def _axial(N: Moments) -> Vec3:
    return Vec3(N.x, N.y, N.z)


@kernel
def _inertia(N: Moments) -> Mat3:
    """tr N less the symmetric part of N."""
    return Mat3(Vec3(N.yy + N.zz, -N.xy, -N.zx), Vec3(-N.xy, N.zz + N.xx, -N.yz), Vec3(-N.zx, -N.yz, N.xx + N.yy))


@kernel
def _load_factors(w: Vec3, w_rate: Vec3) -> Moments:
    """What ẇ·∫ r x φ dm + wᵀ N w - w² tr N has for each number of N."""
    x, y, z = w
    xx, yy, zz = x * x, y * y, z * z
    return Moments(w_rate.x, w_rate.y, w_rate.z, -yy - zz, -zz - xx, -xx - yy, 2.0 * y * z, 2.0 * z * x, 2.0 * x * y)


@kernel
def _dot(a: Moments, b: Moments) -> float:
    even = (a.x * b.x + a.yy * b.yy) + (a.z * b.z + a.yz * b.yz)
    odd = (a.y * b.y + a.zz * b.zz) + (a.xx * b.xx + a.zx * b.zx)
    return even + odd + a.xy * b.xy


@kernel
def predict_mode(mode: Mode, scheme: Scheme) -> None:
    h, old = scheme.dt, mode.filtered
    mode.filtered = (mode.acceleration - scheme.alpha_m * old) / (1.0 - scheme.alpha_m)
    mode.amplitude += h * mode.rate + h * h * ((0.5 - scheme.beta) * old + scheme.beta * mode.filtered)
    mode.rate += h * ((1.0 - scheme.gamma) * old + scheme.gamma * mode.filtered)


@kernel
def correct_mode(mode: Mode, scheme: Scheme) -> None:
    weights = step_weights(scheme)
    mode.acceleration += mode.change
    mode.filtered += scheme.gain * mode.change
    mode.rate += weights.damping * mode.change
    mode.amplitude += weights.stiffness * mode.change


@kernel
def _couple_mode(own: ModeData, mode: Mode, N: Moments, inertial: float, sums: ModeSums) -> None:
    amplitude, rate, acceleration = mode.amplitude, mode.rate, mode.acceleration
    sums.spread += amplitude * (own.moments + N)
    sums.spreading += rate * N
    sums.reaction += acceleration * N
    mode.change = -mode.admittance * (acceleration + inertial + own.damping * rate + own.stiffness * amplitude)


@kernel
def couple_inertia(data: list[ModeData], modes: list[Mode], sums: ModeSums, undeformed: Mat3, frame: Body) -> Vec3:
    """Set the frame's inertia and each mode's free change. Returns the modes' moment on the frame, in world axes."""
    w, w_rate = combine(angular(frame.velocity), frame.R), combine(angular(frame.acceleration), frame.R)
    factors, lowest = _load_factors(w, w_rate), len(data[0].products) if len(data) else 0
    sums.spread = sums.spreading = sums.reaction = _NO_MOMENTS
    for index in range(lowest):
        N, swirl = data[index].moments, _NO_MOMENTS
        for other, product in enumerate(data[index].products):
            N += modes[other].amplitude * product
            swirl += modes[other].rate * product
        _couple_mode(data[index], modes[index], N, _dot(factors, N) + 2.0 * dot(w, _axial(swirl)), sums)
    for index in range(lowest, len(data)):
        N = data[index].moments
        _couple_mode(data[index], modes[index], N, _dot(factors, N), sums)
    frame.inertia = undeformed + _inertia(sums.spread)
    return frame.R @ (cross(_axial(sums.spreading), w) - 2.0 * (_inertia(sums.spreading) @ w) - _axial(sums.reaction))


@kernel
def modal_energy(data: list[ModeData], modes: list[Mode], frame: Body) -> tuple[float, float]:
    """Kinetic, beyond that of the frame with its present inertia, and elastic."""
    w, kinetic, elastic = combine(angular(frame.velocity), frame.R), 0.0, 0.0
    for own, mode in zip(data, modes):
        kinetic += 0.5 * mode.rate**2
        elastic += 0.5 * own.stiffness * mode.amplitude**2
        for product, other in zip(own.products, modes):
            kinetic += mode.rate * other.amplitude * dot(w, _axial(product))
    return kinetic, elastic
