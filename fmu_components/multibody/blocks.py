"""6-vectors and 6x6 blocks. Products work on whole rows, which the compiler turns into vector instructions."""

from __future__ import annotations

from typing import Any, NamedTuple

from fmu_components.core.kernel import kernel, packed
from fmu_components.core.vectors import ZERO, Mat3, Vec3, cross


@packed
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
def rows_at_lever(lever: Vec3, loads: Mat6) -> Mat6:
    """Rows of force and moment at `lever`, moved to its foot."""
    x, y, z, u, v, w = loads
    return Mat6(x, y, z, u + lever.y * z - lever.z * y, v + lever.z * x - lever.x * z, w + lever.x * y - lever.y * x)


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
def factorised(A: Mat6) -> Mat6:
    """U and D with A = Uᵀ D U, where U has ones on its diagonal. Above the diagonal is U, and on it D⁻¹."""
    a = A.x
    dx = 1.0 / a.x
    x = dx * a
    b = A.y - a.y * x
    dy = 1.0 / b.y
    y = dy * b
    c = A.z - a.z * x - b.z * y
    dz = 1.0 / c.z
    z = dz * c
    d = A.u - a.u * x - b.u * y - c.u * z
    du = 1.0 / d.u
    u = du * d
    e = A.v - a.v * x - b.v * y - c.v * z - d.v * u
    dv = 1.0 / e.v
    v = dv * e
    dw = 1.0 / (A.w.w - a.w * x.w - b.w * y.w - c.w * z.w - d.w * u.w - e.w * v.w)
    return Mat6(
        Vec6(dx, x.y, x.z, x.u, x.v, x.w),
        Vec6(0.0, dy, y.z, y.u, y.v, y.w),
        Vec6(0.0, 0.0, dz, z.u, z.v, z.w),
        Vec6(0.0, 0.0, 0.0, du, u.v, u.w),
        Vec6(0.0, 0.0, 0.0, 0.0, dv, v.w),
        Vec6(0.0, 0.0, 0.0, 0.0, 0.0, dw),
    )


@kernel
def forward(F: Mat6, b: Any) -> tuple[Any, Any, Any, Any, Any, Any]:
    """The entries of U⁻ᵀ b for a Vec6, or its rows for a Mat6."""
    x = b.x
    y = b.y - F.x.y * x
    z = b.z - F.x.z * x - F.y.z * y
    u = b.u - F.x.u * x - F.y.u * y - F.z.u * z
    v = b.v - F.x.v * x - F.y.v * y - F.z.v * z - F.u.v * u
    return x, y, z, u, v, b.w - F.x.w * x - F.y.w * y - F.z.w * z - F.u.w * u - F.v.w * v


@kernel
def divided(F: Mat6, b: Any) -> tuple[Any, Any, Any, Any, Any, Any]:
    """Likewise of D⁻¹ b."""
    return F.x.x * b.x, F.y.y * b.y, F.z.z * b.z, F.u.u * b.u, F.v.v * b.v, F.w.w * b.w


@kernel
def backward(F: Mat6, b: Vec6) -> Vec6:
    """U⁻¹ b."""
    w = b.w
    v = b.v - F.v.w * w
    u = b.u - F.u.w * w - F.u.v * v
    z = b.z - F.z.w * w - F.z.v * v - F.z.u * u
    y = b.y - F.y.w * w - F.y.v * v - F.y.u * u - F.y.z * z
    return Vec6(b.x - F.x.w * w - F.x.v * v - F.x.u * u - F.x.z * z - F.x.y * y, y, z, u, v, w)


@kernel
def less_combined(b: Vec6, a: Vec6, B: Mat6) -> Vec6:
    """b - Bᵀ a."""
    return b - a.x * B.x - a.y * B.y - a.z * B.z - a.u * B.u - a.v * B.v - a.w * B.w


@kernel
def less_outer(C: Mat6, a: Vec6, b: Vec6) -> Mat6:
    """C - a bᵀ."""
    return Mat6(C.x - a.x * b, C.y - a.y * b, C.z - a.z * b, C.u - a.u * b, C.v - a.v * b, C.w - a.w * b)


@kernel
def less_product(C: Mat6, A: Mat6, B: list[Vec6]) -> Mat6:
    """C - Aᵀ B. It reads one row of B after another from memory, so that C can stay in registers."""
    C = less_outer(less_outer(less_outer(C, A.x, B[0]), A.y, B[1]), A.z, B[2])
    return less_outer(less_outer(less_outer(C, A.u, B[3]), A.v, B[4]), A.w, B[5])


@kernel
def _first_four(new: Vec6, old: Vec6) -> Vec6:
    return Vec6(new.x, new.y, new.z, new.u, old.v, old.w)


@kernel
def lower_part(new: Mat6, old: Mat6) -> Mat6:
    """`old` with the lower triangle of `new`. The last two columns of the first four rows then need no arithmetic."""
    x, y = _first_four(new.x, old.x), _first_four(new.y, old.y)
    return Mat6(x, y, _first_four(new.z, old.z), _first_four(new.u, old.u), new.v, new.w)


@kernel
def mirrored_lower(A: Mat6) -> Mat6:
    """The symmetric matrix with the lower triangle of A. In SIMD lanes, the upper one then needs no arithmetic."""
    x, y, z, u, v, w = A
    return Mat6(
        Vec6(x.x, y.x, z.x, u.x, v.x, w.x),
        Vec6(y.x, y.y, z.y, u.y, v.y, w.y),
        Vec6(z.x, z.y, z.z, u.z, v.z, w.z),
        Vec6(u.x, u.y, u.z, u.u, v.u, w.u),
        Vec6(v.x, v.y, v.z, v.u, v.v, w.v),
        w,
    )


@kernel
def block_diagonal(A: Mat3, B: Mat3) -> Mat6:
    return Mat6(join(A.x, ZERO), join(A.y, ZERO), join(A.z, ZERO), join(ZERO, B.x), join(ZERO, B.y), join(ZERO, B.z))


@kernel
def point_rows(Z: Mat3, lever: Vec3) -> tuple[Vec6, Vec6, Vec6]:
    """Z J(lever), with J(r) = [1, -[r]x] as in `point_motion`."""
    return at_lever(Z.x, lever), at_lever(Z.y, lever), at_lever(Z.z, lever)


@kernel
def block_of_rows(lever: Vec3, rows: tuple[Vec6, Vec6, Vec6], Z_turn: Mat3) -> Mat6:
    """J(lever)ᵀ rows, plus `Z_turn` between the rotations."""
    x, y, z = rows
    return rows_at_lever(lever, Mat6(x, y, z, join(ZERO, Z_turn.x), join(ZERO, Z_turn.y), join(ZERO, Z_turn.z)))


@kernel
def point_block(left: Vec3, Z: Mat3, right: Vec3, Z_turn: Mat3) -> Mat6:
    """J(left)ᵀ Z J(right), plus `Z_turn` between the rotations."""
    return block_of_rows(left, point_rows(Z, right), Z_turn)
