"""The modes of a flexible body, and how they share inertia with its floating frame.

The frame follows the mean axes, and the modes φ have unit mass. Let s be the position from the mass centre,
r = s + Σ q φ, w the frame's angular velocity in its own axes, and N = ∫ r φᵀ dm for each mode. Then (Shabana, Dynamics
of Multibody Systems):

    mode:   q̈ + 2 ζ ω q̇ + ω² q + ẇ·∫ r x φ dm + 2 w·∫ ṙ x φ dm + wᵀ N w - w² tr N = forces of the nodes
    frame:  J(q) ẇ + w x J(q) w + Σ q̈ ∫ r x φ dm + 2 ∫ r x (w x ṙ) dm = moments

N changes with the deflection only among the lowest modes, which hold nearly all of it.
"""

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from fmu_components.core.modes import ModalState
from fmu_components.core.vectors import IDENTITY, ZERO, ZERO_MATRIX, Mat3, Vec3, combine, dot, transpose
from fmu_components.multibody.blocks import angular
from fmu_components.multibody.bodies import Body, Scheme, step_weights


class ModeData(Struct):
    stiffness: float
    damping: float
    moments: Mat3
    """∫ s φᵀ dm."""
    products: list[Mat3]
    """∫ φᵢ φᵀ dm with each of the lowest modes, if this is one of them."""


class Mode(ModalState):
    filtered: float
    admittance: float
    """The inverse of its entry in the system matrix."""
    change: float
    """Its part of the solution: first without the nodes' forces, then with them."""


@kernel
def _trace(A: Mat3) -> float:
    return A.x.x + A.y.y + A.z.z


@kernel
def _axial(A: Mat3) -> Vec3:
    """a x b for A = a bᵀ."""
    return Vec3(A.y.z - A.z.y, A.z.x - A.x.z, A.x.y - A.y.x)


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
def couple_inertia(data: list[ModeData], modes: list[Mode], undeformed: Mat3, frame: Body) -> Vec3:
    """Set the frame's inertia and each mode's free change. Returns the modes' moment on the frame, in world axes."""
    w, w_rate = combine(angular(frame.velocity), frame.R), combine(angular(frame.acceleration), frame.R)
    spread = spreading = ZERO_MATRIX
    reaction = ZERO
    for own, mode in zip(data, modes):
        N, swirl = own.moments, ZERO
        for product, other in zip(own.products, modes):
            N += other.amplitude * product
            swirl += other.rate * _axial(product)
        spread += mode.amplitude * (own.moments + transpose(N))
        spreading += mode.rate * N
        reaction += mode.acceleration * _axial(N)
        inertial = mode.acceleration + dot(w_rate, _axial(N)) + dot(w, 2.0 * swirl + N @ w - _trace(N) * w)
        mode.change = -mode.admittance * (inertial + own.damping * mode.rate + own.stiffness * mode.amplitude)
    frame.inertia = undeformed + _trace(spread) * IDENTITY - spread
    return frame.R @ (2.0 * (combine(w, spreading) - _trace(spreading) * w) - reaction)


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
