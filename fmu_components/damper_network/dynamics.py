"""A network of local linear models, beside dry friction and a gas spring. Forces here are tensions.

Each local model is a spring in series with a dashpot, driven through a ratio n, with a second dashpot d beside them.
All share the spring k and its force s, and are blended by validity functions Φ(s, x) that sum to 1:

    ds/dt = k Σ Φ (n v - (s - b) / c)        T = Σ Φ (n s + d v) + f + k_gas x

The blow-off force b has the sign of s, and no more than its size. Then T v - d/dt (s² / 2k) has no negative term from
the network, whatever Φ is, so every network with c > 0 and d ≥ 0 is passive, for any motion. Φ are normalised Gaussians
on boxes, and are held at their edge values outside the boxes. Friction is Dahl's,
df/dx = (±friction - f) / presliding.
"""

import math
from typing import NamedTuple

from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import clamp

_SHARPNESS = 9.0
"""A Gaussian's standard deviation is a third of its box."""
_SUBSTEP = 0.0005
_MAX_SUBSTEPS = 200


class LocalModel(NamedTuple):
    force_low: float
    force_high: float
    extension_low: float
    extension_high: float
    ratio: float
    damping: float
    blow_off: float
    parallel_damping: float


class Shared(NamedTuple):
    """What is not local. The boxes fill ±force_range and ±extension_range."""

    stiffness: float
    friction: float
    presliding: float
    gas_stiffness: float
    force_range: float
    extension_range: float


class Blend(NamedTuple):
    ratio: float
    parallel_damping: float
    flow: float
    """The speed of the series dashpot."""
    flow_slope: float
    """Its rise with the spring's force, and never negative."""


@kernel
def validity(model: LocalModel, shared: Shared, force: float, extension: float) -> tuple[float, float]:
    """Before normalising: its value, and its slope with the force."""
    height, width = model.force_high - model.force_low, model.extension_high - model.extension_low
    up = (clamp(force, -shared.force_range, shared.force_range) - model.force_low) / height - 0.5
    along = (clamp(extension, -shared.extension_range, shared.extension_range) - model.extension_low) / width - 0.5
    value = math.exp(-0.5 * _SHARPNESS * (up * up + along * along))
    return value, -_SHARPNESS * up / height * value if abs(force) < shared.force_range else 0.0


@kernel
def blend(models: list[LocalModel], shared: Shared, force: float, extension: float) -> Blend:
    total, total_slope, ratio, parallel, flow, slope = 1e-100, 0.0, 0.0, 0.0, 0.0, 0.0
    for model in models:
        weight, weight_slope = validity(model, shared, force, extension)
        total += weight
        total_slope += weight_slope
        ratio += weight * model.ratio
        parallel += weight * model.parallel_damping
        if abs(force) >= model.blow_off:
            own = (force - math.copysign(model.blow_off, force)) / model.damping
            flow += weight * own
            slope += weight_slope * own + weight / model.damping
    return Blend(ratio / total, parallel / total, flow / total, max((slope - flow / total * total_slope) / total, 0.0))


@kernel
def force_after(shared: Shared, at: Blend, force: float, rate: float, change: float, dt: float) -> tuple[float, float]:
    """The spring's force after a step in which the rate rises evenly by `change`, and its slope with `change`.

    Exact for a flow that is linear in the force. The dashpot can only unload the spring, which bounds the result.
    """
    decay = shared.stiffness * at.flow_slope * dt
    if decay < 1e-4:
        held, ramp = 1.0 - 0.5 * decay, 0.5 - decay / 6.0
    else:
        held = (1.0 - math.exp(-decay)) / decay
        ramp = (1.0 - held) / decay
    push = shared.stiffness * dt * at.ratio
    after = force + held * (push * rate - shared.stiffness * dt * at.flow) + ramp * push * change
    lowest = min(force, 0.0) + push * min(rate, rate + change, 0.0)
    highest = max(force, 0.0) + push * max(rate, rate + change, 0.0)
    return clamp(after, lowest, highest), ramp * push


@kernel
def advance(
    models: list[LocalModel],
    shared: Shared,
    at: Blend,
    force: float,
    start: tuple[float, float],
    end: tuple[float, float],
    dt: float,
) -> tuple[float, Blend]:
    """The spring's force and the blend after a move between two pairs of extension and rate."""
    count = max(min(int(dt / _SUBSTEP + 0.999), _MAX_SUBSTEPS), 1)
    travel, change = (end[0] - start[0]) / count, (end[1] - start[1]) / count
    for part in range(count):
        force = force_after(shared, at, force, start[1] + part * change, change, dt / count)[0]
        at = blend(models, shared, force, start[0] + (part + 1) * travel)
    return force, at


@kernel
def friction_after(shared: Shared, friction: float, travel: float) -> tuple[float, float]:
    """The friction after a move in one direction, which is exact, and its slope with the move."""
    if travel == 0.0:
        return friction, shared.friction / shared.presliding
    limit = math.copysign(shared.friction, travel)
    gap = (limit - friction) * math.exp(-abs(travel) / shared.presliding)
    return limit - gap, abs(gap) / shared.presliding


@kernel
def tension(shared: Shared, at: Blend, force: float, friction: float, extension: float, rate: float) -> float:
    return at.ratio * force + at.parallel_damping * rate + friction + shared.gas_stiffness * extension
