"""The two-node Timoshenko beam element (Przemieniecki, Theory of Matrix Structural Analysis).

Each node has three displacements, then three rotations. The mass is a cloud of points that has the element's exact
consistent mass matrix, and from which every inertia integral follows by summing.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fmu_components.structure.arrays import Array, rigid_motion
from fmu_components.structure.section import Section

_GAUSS, _WEIGHTS = np.polynomial.legendre.leggauss(4)
_ALONG = 0.5 * (_GAUSS + 1.0)
_SIDES = np.array([[0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]])
_PLANES = ((1, 5, 1.0), (2, 4, -1.0))
"""For bending along y and along z: the displacement, the rotation, and the slope per rotation."""


@dataclass(frozen=True)
class Beam:
    nodes: tuple[int, int]
    start: Array
    length: float
    axes: Array
    """As rows: along the beam, along the section's width, along its height."""
    section: Section
    youngs_modulus: float
    shear_modulus: float

    @property
    def coordinates(self) -> Array:
        return (6 * np.array(self.nodes)[:, None] + np.arange(6)).ravel()

    @cached_property
    def _to_own_axes(self) -> Array:
        return np.kron(np.eye(4), self.axes)

    def _bending(self) -> list[tuple[float, float]]:
        """For each plane, the rigidity and the ratio φ of shear to bending compliance."""
        s, E = self.section, self.youngs_modulus
        return [
            (E * moment, 12 * E * moment / (self.shear_modulus * area * self.length**2))
            for moment, area in ((s.I_z, s.shear_y), (s.I_y, s.shear_z))
        ]

    def _end_loads(self) -> Array:
        """In the beam's own axes, per coordinate."""
        K, L, s = np.zeros((12, 12)), self.length, self.section
        for first, rigidity in (0, self.youngs_modulus * s.area), (3, self.shear_modulus * s.torsion):
            K[first::6, first::6] = rigidity / L * np.array([[1, -1], [-1, 1]])
        for (shift, turn, sign), (rigidity, phi) in zip(_PLANES, self._bending()):
            rows, arms = (shift, turn, shift + 6, turn + 6), (1, sign * L, 1, sign * L)
            pattern = [[12, 6, -12, 6], [6, 4 + phi, -6, 2 - phi], [-12, -6, 12, -6], [6, 2 - phi, -6, 4 + phi]]
            K[np.ix_(rows, rows)] = rigidity / ((1 + phi) * L**3) * np.array(pattern) * np.outer(arms, arms)
        return K @ self._to_own_axes

    def stiffness(self) -> Array:
        return self._to_own_axes.T @ self._end_loads()

    def section_loads(self, x: float) -> Array:
        """Force and moment on the cut face that looks along the beam, in its own axes, at the share x of its length."""
        at_start, at_end = np.split(self._end_loads(), 2)
        return (x - 1.0) * at_start + x * at_end

    def motion(self, x: float) -> Array:
        """Displacement and rotation of the section at the share x of the length, per coordinate."""
        N, L = np.zeros((6, 12)), self.length
        N[0, 0::6] = N[3, 3::6] = 1 - x, x
        for (shift, turn, sign), (_, phi) in zip(_PLANES, self._bending()):
            columns, arms = [shift, turn, shift + 6, turn + 6], np.array((1, sign * L, 1, sign * L)) / (1 + phi)
            rise, bulge = 3 * x**2 - 2 * x**3 + phi * x, x - x**2
            N[shift, columns] = arms * (1 + phi - rise, bulge * (1 - x + phi / 2), rise, -bulge * (x + phi / 2))
            slopes = -6 * bulge, (1 + phi) * (1 - x) - 3 * bulge, 6 * bulge, (1 + phi) * x - 3 * bulge
            N[turn, columns] = sign / L * arms * slopes
        return np.kron(np.eye(2), self.axes.T) @ N @ self._to_own_axes

    @cached_property
    def _across(self) -> Array:
        s = self.section
        return _SIDES * np.sqrt(2.0 / s.area * np.array((0.0, s.I_z, s.I_y))) @ self.axes

    def cloud(self) -> tuple[Array, Array]:
        """The positions of the mass points, and the volume of each."""
        positions = self.start + self.length * _ALONG[:, None, None] * self.axes[0] + self._across
        return positions.reshape(-1, 3), np.repeat(self.section.area * self.length / 8.0 * _WEIGHTS, 4)

    def cloud_motion(self) -> Array:
        """Three rows for each mass point, per coordinate."""
        levers = rigid_motion(self._across)[:, :3].reshape(-1, 6)
        return np.vstack([levers @ self.motion(x) for x in _ALONG])
