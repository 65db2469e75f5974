"""Steady forces and moments of Magic Formula 5.2, PAC2002, 6.1 and 6.2, without turn slip.

Source: Pacejka, Tire and Vehicle Dynamics, 3rd ed., chapter 4, in the reading of MFeval 4.3.1: slip angle and
inclination enter as angles, not as their tangent and sine. Axes are ISO (TYDEX W): the road's forces on the tire, x
forward, y left, z up. Positive kappa drives, positive alpha gives negative Fy, positive gamma leans the top
right. Keys that only one version has are neutral in the other, so both share these functions.

Past the slips for which the fit holds, the force turns against the sliding velocity. That part is our own.
"""

import math
from typing import NamedTuple

from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import Vec3, clamp
from fmu_components.tire.coefficients import Coefficients
from fmu_components.tire.series import exp, power
from fmu_components.tire.sliding import sliding_share

_TINY = 1e-6
_LEAST_SLIDING = 0.1
"""As a share of the peak. It keeps a curve that falls through zero, as with a shape factor over 2, from pushing."""


class Slip(NamedTuple):
    Fz: float
    kappa: float
    alpha: float
    gamma: float
    Vx: float
    pressure: float


class Scaling(NamedTuple):
    """Factors on top of the file's own."""

    mu_x: float = 1.0
    mu_y: float = 1.0
    K_x: float = 1.0
    K_y: float = 1.0
    C_x: float = 1.0
    rolling: float = 1.0
    """1 rolling forward, -1 backward, fading through 0 at rest. It scales all that exists only because of rolling."""
    similarity: float = 1.0
    """The road's factor on stiffness over its factor on friction. Slips combine as if they were this much larger."""
    E_y: float = 0.0
    """No factor: it is added to the lateral curvature."""


class SlipCurve(NamedTuple):
    """One pure-slip characteristic at its operating point."""

    force: float
    slope: float
    K: float
    D: float
    BC: float
    shift: float
    """The slip by which both shifts move the curve's zero."""


class _Combined(NamedTuple):
    """Both forces under both slips, and the slope of each with its own."""

    Fx: float
    Fy: float
    slope_x: float
    slope_y: float


class Forces(NamedTuple):
    force: Vec3
    moment: Vec3
    x: SlipCurve
    """The slopes here include the combined-slip weighting."""
    y: SlipCurve


@kernel
def _sign(x: float) -> float:
    return 1.0 if x >= 0.0 else -1.0


@kernel
def _divisor(x: float) -> float:
    return x if abs(x) > _TINY else _TINY * _sign(x)


@kernel
def _cos_atan(x: float) -> float:
    return 1.0 / math.sqrt(1.0 + x * x)


@kernel
def _angle(B: float, C: float, E: float, x: float) -> float:
    return C * math.atan(B * x - min(E, 1.0) * (B * x - math.atan(B * x)))


@kernel
def _sine_curve(B: float, C: float, D: float, E: float, x: float) -> tuple[float, float]:
    """D sin(_angle) and its derivative in x."""
    E = min(E, 1.0)
    inner = B * x - E * (B * x - math.atan(B * x))
    angle = C * math.atan(inner)
    inner_slope = B * (1.0 - E + E / (1.0 + (B * x) ** 2))
    return D * math.sin(angle), D * math.cos(angle) * C / (1.0 + inner * inner) * inner_slope


@kernel
def _weighting(B: float, C: float, E: float, x: float, shift: float, has_shift: bool) -> float:
    weight = math.cos(_angle(B, C, E, x + shift))
    return weight / math.cos(_angle(B, C, E, shift)) if has_shift else weight


@kernel
def load_increment(c: Coefficients, Fz: float) -> float:
    return Fz / (c.LFZO * c.FNOMIN) - 1.0


@kernel
def pressure_increment(c: Coefficients, pressure: float) -> float:
    return clamp(pressure, c.PRESMIN, c.PRESMAX) / (c.LIP * c.NOMPRES) - 1.0 if c.has_pressure else 0.0


@kernel
def within_ranges(c: Coefficients, s: Slip) -> Slip:
    """The inputs, held to the ranges over which the file was fitted."""
    return Slip(
        clamp(s.Fz, 0.0, c.FZMAX),
        clamp(s.kappa, c.KPUMIN, c.KPUMAX),
        clamp(s.alpha, c.ALPMIN, c.ALPMAX),
        clamp(s.gamma, c.CAMMIN, c.CAMMAX),
        s.Vx,
        clamp(s.pressure, c.PRESMIN, c.PRESMAX),
    )


@kernel
def _longitudinal(c: Coefficients, s: Slip, k: Scaling) -> SlipCurve:
    dfz, dp, mu_scale = load_increment(c, s.Fz), pressure_increment(c, s.pressure), c.LMUX * k.mu_x
    SH = (c.PHX1 + c.PHX2 * dfz) * c.LHX * k.rolling
    SV = s.Fz * (c.PVX1 + c.PVX2 * dfz) * c.LVX * mu_scale * k.rolling
    C = c.PCX1 * c.LCX * k.C_x
    mu = (c.PDX1 + c.PDX2 * dfz) * (1.0 + c.PPX3 * dp + c.PPX4 * dp**2) * (1.0 - c.PDX3 * (s.gamma * c.LGAX) ** 2)
    D = mu * mu_scale * s.Fz
    E = (c.PEX1 + c.PEX2 * dfz + c.PEX3 * dfz**2) * (1.0 - c.PEX4 * _sign(s.kappa + SH)) * c.LEX
    K = s.Fz * (c.PKX1 + c.PKX2 * dfz) * exp(c.PKX3 * dfz) * (1.0 + c.PPX1 * dp + c.PPX2 * dp**2) * c.LKX * k.K_x
    B = K / _divisor(C * D)
    force, slope = _sine_curve(B, C, D, E, s.kappa + SH)
    return SlipCurve(force + SV, slope, K, D, B * C, SH + SV / _divisor(K))


@kernel
def _lateral(c: Coefficients, s: Slip, k: Scaling, gamma: float) -> SlipCurve:
    dfz, dp, mu_scale = load_increment(c, s.Fz), pressure_increment(c, s.pressure), c.LMUY * k.mu_y
    F0, rolling = c.LFZO * c.FNOMIN, abs(k.rolling)
    C = c.PCY1 * c.LCY
    D = (c.PDY1 + c.PDY2 * dfz) * (1.0 + c.PPY3 * dp + c.PPY4 * dp**2) * (1.0 - c.PDY3 * gamma**2) * mu_scale * s.Fz
    saturation = math.sin(c.PKY4 * math.atan(s.Fz / (F0 * (c.PKY2 + c.PKY5 * gamma**2) * (1.0 + c.PPY2 * dp))))
    K = c.PKY1 * F0 * (1.0 + c.PPY1 * dp) * (1.0 - c.PKY3 * abs(gamma)) * saturation * c.LKY * k.K_y
    SV_camber = s.Fz * (c.PVY3 + c.PVY4 * dfz) * gamma * c.LKYC * c.LKG * mu_scale
    SV = (s.Fz * (c.PVY1 + c.PVY2 * dfz) * c.LVY * mu_scale + SV_camber) * rolling
    K_camber = s.Fz * (c.PKY6 + c.PKY7 * dfz) * (1.0 + c.PPY5 * dp) * c.LKYC
    SH_camber = (K_camber * gamma - SV_camber) / _divisor(K) if c.version >= 61 else c.PHY3 * gamma * c.LKG
    SH = ((c.PHY1 + c.PHY2 * dfz) * c.LHY + SH_camber) * rolling
    E = (c.PEY1 + c.PEY2 * dfz) * (1.0 + c.PEY5 * gamma**2 - (c.PEY3 + c.PEY4 * gamma) * _sign(s.alpha + SH)) * c.LEY
    B = K / _divisor(C * D)
    force, slope = _sine_curve(B, C, D, E + k.E_y, s.alpha + SH)
    return SlipCurve(force + SV, slope, K, D, B * C, SH + SV / _divisor(K))


@kernel
def _equivalent(angle: float, kappa_as_angle: float) -> float:
    return _sign(angle) * math.atan(math.sqrt(math.tan(angle) ** 2 + kappa_as_angle**2))


@kernel
def _aligning(c: Coefficients, s: Slip, k: Scaling, x: SlipCurve, y: SlipCurve, trailing_force: float) -> float:
    """The part of Mz that comes of rolling: the trail's and the residual moment."""
    dfz, dp, gamma = load_increment(c, s.Fz), pressure_increment(c, s.pressure), s.gamma * c.LGAZ
    R0, mu_scale = c.UNLOADED_RADIUS, c.LMUY * k.mu_y
    sharpness = c.LKY * k.K_y / mu_scale
    kappa_as_angle, cos_alpha = s.kappa * x.K / _divisor(y.K), math.cos(s.alpha)

    alpha_t = s.alpha + c.QHZ1 + c.QHZ2 * dfz + (c.QHZ3 + c.QHZ4 * dfz) * gamma
    Bt = (c.QBZ1 + c.QBZ2 * dfz + c.QBZ3 * dfz**2) * (1.0 + c.QBZ4 * gamma + c.QBZ5 * abs(gamma)) * sharpness
    Dt = (1.0 + dfz) * R0 * (c.QDZ1 + c.QDZ2 * dfz) * (1.0 - c.PPZ1 * dp) * (1.0 + c.QDZ3 * gamma + c.QDZ4 * gamma**2)
    asymmetry = (c.QEZ4 + c.QEZ5 * gamma) * (2.0 / math.pi) * math.atan(Bt * c.QCZ1 * alpha_t)
    Et = (c.QEZ1 + c.QEZ2 * dfz + c.QEZ3 * dfz**2) * (1.0 + asymmetry)
    trail = Dt * c.LTR * math.cos(_angle(Bt, c.QCZ1, Et, _equivalent(alpha_t, kappa_as_angle))) * cos_alpha
    trail *= c.LFZO  # not in the book; MFeval has it to match the commercial solver

    Br = c.QBZ9 * sharpness + c.QBZ10 * y.BC
    by_camber = (c.QDZ8 + c.QDZ9 * dfz) * (1.0 + c.PPZ2 * dp) + (c.QDZ10 + c.QDZ11 * dfz) * abs(gamma)
    Dr = s.Fz * R0 * mu_scale * ((c.QDZ6 + c.QDZ7 * dfz) * c.LRES + by_camber * gamma * c.LKZC)
    residual = Dr * _cos_atan(Br * _equivalent(s.alpha + y.shift, kappa_as_angle)) * cos_alpha
    return k.rolling * (residual - trail * trailing_force)


@kernel
def _arm_of_Fx(c: Coefficients, s: Slip, Fy: float) -> float:
    by_camber = (c.SSZ3 + c.SSZ4 * load_increment(c, s.Fz)) * s.gamma
    return c.UNLOADED_RADIUS * (c.SSZ1 + c.SSZ2 * Fy / c.FNOMIN + by_camber) * c.LS


@kernel
def _overturning(c: Coefficients, s: Slip, Fy: float) -> float:
    fz, fy, gamma = s.Fz / c.FNOMIN, Fy / c.FNOMIN, s.gamma
    arm = c.QSX1 * c.LVMX - c.QSX2 * gamma * (1.0 + c.PPMX1 * pressure_increment(c, s.pressure)) + c.QSX3 * fy
    arm -= c.QSX12 * gamma * abs(gamma)
    if c.QSX4 != 0.0 or c.QSX10 != 0.0:
        by_load = c.QSX4 * math.cos(c.QSX5 * math.atan((c.QSX6 * fz) ** 2))
        arm += by_load * math.sin(c.QSX7 * gamma + c.QSX8 * math.atan(c.QSX9 * fy))
        arm += c.QSX10 * math.atan(c.QSX11 * fz) * gamma
    return c.UNLOADED_RADIUS * c.LMX * (s.Fz * arm + Fy * (c.QSX13 + c.QSX14 * abs(gamma)))


@kernel
def rolling_resistance(c: Coefficients, s: Slip, Fx: float) -> float:
    """For forward rolling. PAC2002 has one more factor of the load than 6.1."""
    fz, speed = s.Fz / c.FNOMIN, abs(s.Vx) / c.LONGVL
    q = c.QSY1 + c.QSY2 * Fx / c.FNOMIN + c.QSY3 * speed + c.QSY4 * speed**4
    q += (c.QSY5 + c.QSY6 * fz) * s.gamma**2
    if fz <= 0.0:
        return 0.0
    load = c.FNOMIN if c.version >= 61 else s.Fz
    return -c.UNLOADED_RADIUS * load * c.LMY * q * power(fz, c.QSY7) * power(s.pressure / c.NOMPRES, c.QSY8)


@kernel
def _with_slope(curve: SlipCurve, slope: float) -> SlipCurve:
    return SlipCurve(curve.force, slope, curve.K, curve.D, curve.BC, curve.shift)


@kernel
def _with_rolling(k: Scaling, rolling: float) -> Scaling:
    return Scaling(k.mu_x, k.mu_y, k.K_x, k.K_y, k.C_x, rolling, k.similarity, k.E_y)


@kernel
def _by_ellipse(c: Coefficients, s: Slip, k: Scaling, x: SlipCurve, y: SlipCurve) -> _Combined:
    """Each slip counts in units of D/K from its curve's zero. Their resultant is read off both curves, and split again.

    This keeps the pure curves, stays within the ellipse of their peaks, and takes the side force from a locked wheel.
    """
    unit_x, unit_y = abs(_divisor(x.D) / _divisor(x.K)), abs(_divisor(y.D) / _divisor(y.K))
    along, across = (s.kappa + x.shift) / unit_x, (s.alpha + y.shift) / unit_y
    size = math.hypot(along, across)
    if size < 1e-3:
        return _Combined(x.force, y.force, x.slope, y.slope)
    kappa, alpha = _sign(along) * size * unit_x, _sign(across) * size * unit_y
    resultant = Slip(s.Fz, kappa - x.shift, alpha - y.shift, s.gamma, s.Vx, s.pressure)
    far_x, far_y = _longitudinal(c, resultant, k), _lateral(c, resultant, k, s.gamma * c.LGAY)
    cos, sin = abs(along) / size, abs(across) / size
    slope_x = cos * cos * far_x.slope + sin * sin * far_x.force / kappa
    slope_y = sin * sin * far_y.slope + cos * cos * far_y.force / alpha
    return _Combined(cos * far_x.force, sin * far_y.force, slope_x, slope_y)


@kernel
def _combined(c: Coefficients, s: Slip, k: Scaling, x: SlipCurve, y: SlipCurve) -> tuple[_Combined, float]:
    """With the side force that acts at the trail."""
    if c.by_ellipse:
        both = _by_ellipse(c, s, k, x, y)
        return both, both.Fy
    dfz, kappa, alpha, gamma = load_increment(c, s.Fz), k.similarity * s.kappa, k.similarity * s.alpha, s.gamma
    Bx = (c.RBX1 + c.RBX3 * gamma**2) * _cos_atan(c.RBX2 * kappa) * c.LXAL
    Gx = _weighting(Bx, c.RCX1, c.REX1 + c.REX2 * dfz, alpha, c.RHX1, c.RHX1 != 0.0)
    By = (c.RBY1 + c.RBY4 * gamma**2) * _cos_atan(c.RBY2 * (alpha - c.RBY3)) * c.LYKA
    Gy = _weighting(By, c.RCY1, c.REY1 + c.REY2 * dfz, kappa, c.RHY1 + c.RHY2 * dfz, c.RHY1 != 0.0 or c.RHY2 != 0.0)
    Fy = Gy * y.force
    if c.RVY5 != 0.0:
        induced = y.D * (c.RVY1 + c.RVY2 * dfz + c.RVY3 * gamma) * _cos_atan(c.RVY4 * alpha) * c.LVYKA
        Fy += induced * math.sin(c.RVY5 * math.atan(c.RVY6 * kappa))
    trailing_force = Gy * (_lateral(c, s, k, 0.0).force if c.version >= 61 else y.force)
    return _Combined(Gx * x.force, Fy, Gx * x.slope, Gy * y.slope), trailing_force


@kernel
def _sliding(c: Coefficients, given: Slip, k: Scaling) -> _Combined:
    """Against the sliding velocity. The size is read off both pure curves at the resultant slip, so those stay.

    A wheel that slides sideways passes Vx = 0 at speed. So the offsets of Fy do not fade there, and those of Fx follow
    the wheel's spin as much as its travel.
    """
    lateral = math.tan(given.alpha)
    size = math.hypot(given.kappa, lateral)
    sign_x, sign_y = _sign(given.kappa), _sign(lateral)
    s = within_ranges(c, Slip(given.Fz, sign_x * size, sign_y * math.atan(size), given.gamma, given.Vx, given.pressure))
    spin = k.rolling + given.kappa
    forward = (k.rolling + spin) / _divisor(abs(k.rolling) + abs(spin))
    x, y = _longitudinal(c, s, _with_rolling(k, forward)), _lateral(c, s, _with_rolling(k, 1.0), s.gamma * c.LGAY)
    along = max(sign_x * x.force, _LEAST_SLIDING * abs(x.D))
    across = max(-sign_y * y.force, _LEAST_SLIDING * abs(y.D))
    cos, sin = given.kappa / size, lateral / size
    force = cos * cos * along + sin * sin * across
    secant = force / size
    slope_x = cos * cos * x.slope + sin * sin * secant
    slope_y = sin * sin * y.slope - cos * cos * secant
    return _Combined(cos * force, -sin * force, slope_x, slope_y)


@kernel
def _between(a: _Combined, b: _Combined, share: float) -> _Combined:
    return _Combined(
        a.Fx + share * (b.Fx - a.Fx),
        a.Fy + share * (b.Fy - a.Fy),
        a.slope_x + share * (b.slope_x - a.slope_x),
        a.slope_y + share * (b.slope_y - a.slope_y),
    )


@kernel
def acting_forces(c: Coefficients) -> tuple[float, float]:
    """1 or 0 for the longitudinal and for the lateral force, as USE_MODE has them."""
    mode = c.use_mode % 10
    return 1.0 if mode == 1 or mode >= 3 else 0.0, 1.0 if mode >= 2 else 0.0


@kernel
def forces(c: Coefficients, given: Slip, k: Scaling) -> Forces:
    """Forces and moments of the tire as it was fitted, unmirrored. My is that of forward rolling."""
    s, mode = within_ranges(c, given), c.use_mode % 10
    x, y = _longitudinal(c, s, k), _lateral(c, s, k, s.gamma * c.LGAY)
    if mode >= 4:
        both, trailing_force = _combined(c, s, k, x, y)
        at_trail = s
    else:
        both = _Combined(x.force, y.force, x.slope, y.slope)
        trailing_force = _lateral(c, s, k, 0.0).force if c.version >= 61 else y.force
        at_trail = Slip(s.Fz, 0.0, s.alpha, s.gamma, s.Vx, s.pressure)
    Mz = _aligning(c, at_trail, k, x, y, trailing_force)

    sliding = sliding_share(c, given.kappa, given.alpha, k.similarity) if mode >= 3 else 0.0
    if sliding > 0.0:
        both = _between(both, _sliding(c, given, k), sliding)
        Mz *= 1.0 - sliding
    if mode >= 4:
        Mz += _arm_of_Fx(c, s, both.Fy) * both.Fx

    along, across = acting_forces(c)
    force = Vec3(along * both.Fx, across * both.Fy, given.Fz)
    My = rolling_resistance(c, s, k.rolling * both.Fx)
    moment = Vec3(across * _overturning(c, s, both.Fy), along * My, across * Mz)
    return Forces(force, moment, _with_slope(x, along * both.slope_x), _with_slope(y, across * both.slope_y))
