"""The tire's radii, vertical force and relaxation lengths (Pacejka, 3rd ed., section 4.3.4 and appendix 3)."""

import math

from fmu_components.core.kernel import kernel
from fmu_components.core.table import value_and_slope
from fmu_components.core.vectors import Vec3, clamp
from fmu_components.tire.coefficients import Coefficients
from fmu_components.tire.magic_formula import Forces, Slip, load_increment, pressure_increment
from fmu_components.tire.series import exp, power


@kernel
def free_radius(c: Coefficients, spin: float) -> float:
    return c.UNLOADED_RADIUS * (c.Q_RE0 + c.Q_V1 * (spin * c.UNLOADED_RADIUS / c.LONGVL) ** 2)


@kernel
def effective_radius(c: Coefficients, Fz: float, spin: float, pressure: float) -> float:
    stiffness, fz = c.VERTICAL_STIFFNESS * (1.0 + c.PFZ1 * pressure_increment(c, pressure)), Fz / c.FNOMIN
    return free_radius(c, spin) - c.FNOMIN / stiffness * (c.DREFF * math.atan(c.BREFF * fz) + c.FREFF * fz)


@kernel
def contact_patch(c: Coefficients, Fz: float, pressure: float) -> tuple[float, float]:
    """Its half length and half width. A file without their coefficients gets typical ones."""
    load, R0 = max(Fz, 0.05 * c.FNOMIN), c.UNLOADED_RADIUS
    n = load / (c.VERTICAL_STIFFNESS * (1.0 + c.PFZ1 * pressure_increment(c, pressure)) * R0)
    if c.Q_RA1 != 0.0:
        length = c.Q_RA2 * n + c.Q_RA1 * math.sqrt(n)
    elif c.Q_A1 != 0.0:
        length = c.Q_A2 * load / c.FNOMIN + c.Q_A1 * math.sqrt(load / c.FNOMIN)
    else:
        length = n + 0.5 * math.sqrt(n)
    width = c.Q_RB2 * n + c.Q_RB1 * n ** (1.0 / 3.0) if c.Q_RB1 != 0.0 else 0.35
    return R0 * clamp(length, 0.01, 0.6), (c.WIDTH or 0.65 * R0) * clamp(width, 0.05, 0.5)


@kernel
def _spring(c: Coefficients, deflection: float, gamma: float) -> tuple[float, float]:
    """Fz and its stiffness, of a standing tire at nominal pressure."""
    if len(c.load_curve):
        return value_and_slope(c.load_curve, deflection)
    R0, F0 = c.UNLOADED_RADIUS, c.FNOMIN
    linear = math.sqrt((c.VERTICAL_STIFFNESS * R0 / F0) ** 2 - 4.0 * c.Q_FZ2)
    linear = max(linear + c.Q_FZ3 * gamma**2, 0.1 * linear)
    pressed = max(deflection, 0.0) / R0
    return F0 * (linear * deflection / R0 + c.Q_FZ2 * pressed**2), F0 * (linear + 2.0 * c.Q_FZ2 * pressed) / R0


@kernel
def _bottoming(c: Coefficients, radius: float, free: float) -> tuple[float, float]:
    """What the rim adds to both."""
    if len(c.bottoming_curve) and radius < free:
        return value_and_slope(c.bottoming_curve, free - radius)
    bottomed = c.RIM_RADIUS + c.BOTTOM_OFFST - radius
    return (c.BOTTOM_STIFF * bottomed, c.BOTTOM_STIFF) if bottomed > 0.0 else (0.0, 0.0)


@kernel
def elastic_load(
    c: Coefficients, radius: float, spin: float, gamma: float, pressure: float, last: Vec3
) -> tuple[float, float]:
    """Fz at a loaded radius, and its stiffness. `last` is the previous force, which softens the tire.

    Off the ground the first tangent continues, so the force is negative there.
    """
    R0, F0, free = c.UNLOADED_RADIUS, c.FNOMIN, free_radius(c, spin)
    deflection, lateral = free - radius, c.Q_FCY * last.y / F0
    if c.version >= 62 and deflection > 0.0:
        deflection *= 1.0 - c.Q_CAM3 * abs(gamma)
        crown = c.Q_CAM1 * free + c.Q_CAM2 * free**2
        if crown != 0.0:
            width = (1.075 - 0.5 * c.ASPECT_RATIO) * c.WIDTH
            deflection += ((c.Q_CAM1 * radius + c.Q_CAM2 * radius**2) / crown) ** 2 * width / 8.0 * abs(math.tan(gamma))
        shift = (c.Q_FYS1 + c.Q_FYS2 * radius / free + c.Q_FYS3 * (radius / free) ** 2) * gamma
        lateral = power(max(deflection / R0, 1e-3), c.Q_FCY2) * c.Q_FCY * (last.y - shift) / F0
    softening = max(1.0 + c.Q_V2 * abs(spin) * R0 / c.LONGVL - (c.Q_FCX * last.x / F0) ** 2 - lateral**2, 0.1)
    scale = (1.0 + c.PFZ1 * pressure_increment(c, pressure)) * softening
    force, stiffness = _spring(c, deflection, gamma)
    rim_force, rim_stiffness = _bottoming(c, radius, free)
    return scale * force + rim_force, scale * stiffness + rim_stiffness


@kernel
def relaxation_lengths(c: Coefficients, s: Slip, result: Forces) -> tuple[float, float]:
    """Longitudinal and lateral, at zero slip: from the carcass stiffnesses if the file has them, else from PTX, PTY."""
    Fz = min(s.Fz, c.FZMAX)
    dfz, dp, R0 = load_increment(c, Fz), pressure_increment(c, s.pressure), c.UNLOADED_RADIUS
    if c.LONGITUDINAL_STIFFNESS > 0.0:
        cx = c.LONGITUDINAL_STIFFNESS * max(1.0 + c.PCFX1 * dfz + c.PCFX2 * dfz**2, 0.1) * (1.0 + c.PCFX3 * dp)
        cy = c.LATERAL_STIFFNESS * max(1.0 + c.PCFY1 * dfz + c.PCFY2 * dfz**2, 0.1) * (1.0 + c.PCFY3 * dp)
        return abs(result.x.K) / cx, abs(result.y.K) / cy
    along = Fz * (c.PTX1 + c.PTX2 * dfz) * exp(-c.PTX3 * dfz) * R0 / c.FNOMIN * c.LSGKP
    saturation = math.sin(2.0 * math.atan(Fz / (c.PTY2 * c.LFZO * c.FNOMIN)))
    return along, c.PTY1 * saturation * (1.0 - c.PKY3 * abs(s.gamma)) * R0 * c.LFZO * c.LSGAL
