"""6-vectors and 6x6 blocks. Products work on whole rows, which the compiler turns into vector instructions."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import ZERO, Mat3, Vec3, cross


class Vec6(NamedTuple):
    """A linear part (x, y, z), then an angular part (u, v, w)."""

    x: float
    y: float
    z: float
    u: float
    v: float
    w: float

    @kernel
    def __add__(self, b: Vec6) -> Vec6:  # type: ignore[override]
        return Vec6(self.x + b.x, self.y + b.y, self.z + b.z, self.u + b.u, self.v + b.v, self.w + b.w)

    @kernel
    def __sub__(self, b: Vec6) -> Vec6:
        return Vec6(self.x - b.x, self.y - b.y, self.z - b.z, self.u - b.u, self.v - b.v, self.w - b.w)

    @kernel
    def __rmul__(self, s: float) -> Vec6:  # type: ignore[override]
        return Vec6(s * self.x, s * self.y, s * self.z, s * self.u, s * self.v, s * self.w)


class Mat6(NamedTuple):
    """Six rows."""

    x: Vec6
    y: Vec6
    z: Vec6
    u: Vec6
    v: Vec6
    w: Vec6

    @kernel
    def __add__(self, B: Mat6) -> Mat6:  # type: ignore[override]
        return Mat6(self.x + B.x, self.y + B.y, self.z + B.z, self.u + B.u, self.v + B.v, self.w + B.w)

    @kernel
    def __sub__(self, B: Mat6) -> Mat6:
        return Mat6(self.x - B.x, self.y - B.y, self.z - B.z, self.u - B.u, self.v - B.v, self.w - B.w)

    @kernel
    def __matmul__(self, b: Vec6) -> Vec6:
        x, y, z, u, v, w = self
        return Vec6(dot6(x, b), dot6(y, b), dot6(z, b), dot6(u, b), dot6(v, b), dot6(w, b))


ZERO6 = Vec6(0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
ZERO_BLOCK = Mat6(ZERO6, ZERO6, ZERO6, ZERO6, ZERO6, ZERO6)


@kernel
def join(a: Vec3, b: Vec3) -> Vec6:
    return Vec6(a.x, a.y, a.z, b.x, b.y, b.z)


@kernel
def linear(a: Vec6) -> Vec3:
    return Vec3(a.x, a.y, a.z)


@kernel
def angular(a: Vec6) -> Vec3:
    return Vec3(a.u, a.v, a.w)


@kernel
def at_lever(force: Vec3, lever: Vec3) -> Vec6:
    """A force acting at `lever` from the mass centre, as force and moment."""
    return join(force, cross(lever, force))


@kernel
def point_motion(motion: Vec6, lever: Vec3) -> Vec3:
    """The velocity (or small displacement) of the point at `lever`."""
    return linear(motion) + cross(angular(motion), lever)


@kernel
def dot6(a: Vec6, b: Vec6) -> float:
    return (a.x * b.x + a.z * b.z + a.v * b.v) + (a.y * b.y + a.u * b.u + a.w * b.w)


@kernel
def combine6(a: Vec6, B: Mat6) -> Vec6:
    """The weighted sum of the rows of B, which is Bᵀ a."""
    return a.x * B.x + a.y * B.y + a.z * B.z + a.u * B.u + a.v * B.v + a.w * B.w


@kernel
def outer6(a: Vec6, b: Vec6) -> Mat6:
    return Mat6(a.x * b, a.y * b, a.z * b, a.u * b, a.v * b, a.w * b)


@kernel
def product6(A: Mat6, B: Mat6) -> Mat6:
    x, y, z, u, v, w = A
    return Mat6(combine6(x, B), combine6(y, B), combine6(z, B), combine6(u, B), combine6(v, B), combine6(w, B))


@kernel
def transpose6(A: Mat6) -> Mat6:
    x, y, z, u, v, w = A
    return Mat6(
        Vec6(x.x, y.x, z.x, u.x, v.x, w.x),
        Vec6(x.y, y.y, z.y, u.y, v.y, w.y),
        Vec6(x.z, y.z, z.z, u.z, v.z, w.z),
        Vec6(x.u, y.u, z.u, u.u, v.u, w.u),
        Vec6(x.v, y.v, z.v, u.v, v.v, w.v),
        Vec6(x.w, y.w, z.w, u.w, v.w, w.w),
    )


@kernel
def cholesky6(A: Mat6) -> Mat6:
    """R with A = Rᵀ R. Only the upper triangle has meaning, and the diagonal holds its reciprocals."""
    rx = 1.0 / math.sqrt(A.x.x)
    x = rx * A.x
    y = A.y - x.y * x
    ry = 1.0 / math.sqrt(y.y)
    y = ry * y
    z = A.z - x.z * x - y.z * y
    rz = 1.0 / math.sqrt(z.z)
    z = rz * z
    u = A.u - x.u * x - y.u * y - z.u * z
    ru = 1.0 / math.sqrt(u.u)
    u = ru * u
    v = A.v - x.v * x - y.v * y - z.v * z - u.v * u
    rv = 1.0 / math.sqrt(v.v)
    v = rv * v
    rw = 1.0 / math.sqrt(A.w.w - x.w * x.w - y.w * y.w - z.w * z.w - u.w * u.w - v.w * v.w)
    return Mat6(
        Vec6(rx, x.y, x.z, x.u, x.v, x.w),
        Vec6(0.0, ry, y.z, y.u, y.v, y.w),
        Vec6(0.0, 0.0, rz, z.u, z.v, z.w),
        Vec6(0.0, 0.0, 0.0, ru, u.v, u.w),
        Vec6(0.0, 0.0, 0.0, 0.0, rv, v.w),
        Vec6(0.0, 0.0, 0.0, 0.0, 0.0, rw),
    )


@kernel
def forward(R: Mat6, b: Any) -> tuple[Any, Any, Any, Any, Any, Any]:
    """The entries of R⁻ᵀ b for a Vec6, or its rows for a Mat6."""
    x = R.x.x * b.x
    y = R.y.y * (b.y - R.x.y * x)
    z = R.z.z * (b.z - R.x.z * x - R.y.z * y)
    u = R.u.u * (b.u - R.x.u * x - R.y.u * y - R.z.u * z)
    v = R.v.v * (b.v - R.x.v * x - R.y.v * y - R.z.v * z - R.u.v * u)
    return x, y, z, u, v, R.w.w * (b.w - R.x.w * x - R.y.w * y - R.z.w * z - R.u.w * u - R.v.w * v)


@kernel
def backward(R: Mat6, b: Vec6) -> Vec6:
    """R⁻¹ b."""
    w = R.w.w * b.w
    v = R.v.v * (b.v - R.v.w * w)
    u = R.u.u * (b.u - R.u.w * w - R.u.v * v)
    z = R.z.z * (b.z - R.z.w * w - R.z.v * v - R.z.u * u)
    y = R.y.y * (b.y - R.y.w * w - R.y.v * v - R.y.u * u - R.y.z * z)
    return Vec6(R.x.x * (b.x - R.x.w * w - R.x.v * v - R.x.u * u - R.x.z * z - R.x.y * y), y, z, u, v, w)


@kernel
def block_diagonal(A: Mat3, B: Mat3) -> Mat6:
    return Mat6(join(A.x, ZERO), join(A.y, ZERO), join(A.z, ZERO), join(ZERO, B.x), join(ZERO, B.y), join(ZERO, B.z))


@kernel
def point_block(left: Vec3, Z: Mat3, right: Vec3, Z_turn: Mat3) -> Mat6:
    """J(left)ᵀ Z J(right) with J(r) = [1, -[r]x] as in `point_motion`, plus `Z_turn` between the rotations."""
    x, y, z = at_lever(Z.x, right), at_lever(Z.y, right), at_lever(Z.z, right)
    return Mat6(
        x,
        y,
        z,
        left.y * z - left.z * y + join(ZERO, Z_turn.x),
        left.z * x - left.x * z + join(ZERO, Z_turn.y),
        left.x * y - left.y * x + join(ZERO, Z_turn.z),
    )
