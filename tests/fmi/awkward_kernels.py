"""Kernels whose lanes part in every way that the vectorizer knows, and one that it refuses."""

import math

import numpy as np

from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Input, Output, Struct
from fmu_components.core.kernel import external, kernel
from fmu_components.core.lanes import simd_range
from fmu_components.core.vectors import Mat3, Vec3
from fmu_components.multibody.blocks import Vec6

TOO_LARGE = 3
PRIMES = np.array([2, 3, 5, 7, 11], np.int32)


class Row(Struct):
    limit: float
    values: list[float]


class AwkwardData(Struct):
    rows: list[Row]
    weights: list[float]


class Particle(Struct):
    position: float
    speed: float


class Awkward(Component):
    x: float = Input(0.0, "1", "Steers the branches")
    y: float = Input(0.0, "1", "Likewise")
    total: float = Output(0.0, "1", "Of all that was computed")
    echo: float
    count: int
    is_odd: bool
    history: list[float]
    particles: list[Particle]
    motion: Vec6
    frame: Mat3
    earlier: Mat3

    @kernel
    def step(self, m: AwkwardData, dt: float) -> int:
        whole = int(self.x)
        self.echo = float(whole * 257) + float(abs(whole) * 129)  # too large for the quick conversions, at times
        if abs(whole) > 9:  # lanes that leave here would read far outside the lists
            return TOO_LARGE
        self.total = 0.5 * self.total + m.weights[abs(whole)] + _search(self, m) + _orbit(abs(whole) + 1, self.y)
        if whole != 0:
            self.count += 100 // whole + 100 % whole
        for index in range(0, 6, int(self.y)):  # raises for a step of 0
            self.history[(index + self.count) % len(self.history)] += dt * index
        either = self.history if self.x > self.y else m.weights
        self.total += either[abs(whole) % 5] + either[2]
        first, is_high = _one_of(self, m, self.y)
        if is_high:
            self.total += first[1] + _one_of(self, m, dt)[0][self.count % 5] + PRIMES[abs(whole) % 5]
        choices = (self.x, self.y, dt, math.exp(-abs(self.y)))
        self.total += choices[self.count % 4] + math.sin(self.y) + math.hypot(self.x, dt) + math.exp(dt)
        if self.y < -4.0:
            self.earlier = self.frame
            self.frame = Mat3(Vec3(self.x, dt, 1.0), self.earlier.x, self.earlier.y)
        if self.y > 1.0:
            self.motion = 0.5 * self.motion + Vec6(self.x, self.y, dt, self.total, 1.0, 2.0)
            self.is_odd = not self.is_odd
        for place in simd_range(len(self.particles)):
            particle = self.particles[place]
            particle.speed = 0.5 * particle.speed + math.atan2(particle.position, self.x)
            particle.position += dt * particle.speed
        return OK


@kernel
def _search(d: Awkward, m: AwkwardData) -> float:
    """Nested loops, which lanes leave in different rounds and by different ways."""
    found, last = 0.0, -1
    for row in m.rows:
        if row.limit < d.y:
            continue
        for index, value in enumerate(row.values):
            last = index
            if value > d.x + 6.0:
                return found - last
            if value > d.x:
                break
            found += value
        else:
            found *= 0.5
        if found > 4.0:
            break
    return found + last


@kernel
def _one_of(d: Awkward, m: AwkwardData, angle: float) -> tuple[list[float], bool]:
    """It is too long to be inlined, so the stack holds its truth value, and a pointer to the state or the model."""
    wave = math.tan(math.atan(angle) + math.sin(2.0 * angle)) + math.tan(math.cos(angle) + math.atan(3.0 * angle))
    return d.history if wave > 0.0 else m.weights, abs(wave) > 1.0


@kernel
def _orbit(number: int, scale: float) -> float:
    """Collatz's."""
    steps, before, now = 0, scale, 1.0
    while number != 1:
        number = number // 2 if number % 2 == 0 else 3 * number + 1
        steps, before, now = steps + 1, now, before
    return steps + before - 2.0 * now


@external
def write_down(values: list[float]) -> int:
    return 0


class Talkative(Component):
    values: list[float]

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        return write_down(self.values)
