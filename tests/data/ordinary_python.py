"""A user's component that does what ordinary Python and `math` can do with two numbers."""

import math

import numpy as np

from fmu_components import Component, Input, Output, Struct, kernel

GAINS = (0.5, -1.25, 3.0, 7.5, 1e-3)
GEARS = (3, -1, 4, 1, -5, 9)
FLAGS = (True, False, True)
CURVE = np.linspace(-2.0, 5.0, 40) ** 3
GRID = np.arange(12, dtype=np.int32).reshape(3, 4) - 5
SINGLES = np.array([0.1, -2.5, 7.0], dtype=np.float32)
BYTES = np.array([1, 200, 37, 255], dtype=np.uint8)
MIXED = ((1, 0.5), (2, -1.5), (7, 2.25))


@kernel
def euclid(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return a


@kernel
def by_case(mode: int, x: float) -> float:
    if mode == 0:
        return x + 1.0
    if mode == 1:
        return x * x
    if mode == 2:
        return math.exp(-abs(x))
    if mode == 5:
        return -x
    return 0.25


class OrdinaryPython(Component):
    """Each output is one kind of operation."""

    x: float = Input(0.5, "1", "Any number")
    y: float = Input(1.5, "1", "Any number but 0")
    division: float = Output(0.0, "1", "Of integers")
    remainder: float = Output(0.0, "1", "Of reals")
    bits: float = Output(0.0, "1", "Shifts and masks")
    powers: float = Output(0.0, "1", "Whole and real")
    rounding: float = Output(0.0, "1", "In every direction")
    extremes: float = Output(0.0, "1", "Of reals and integers")
    tables: float = Output(0.0, "1", "Constant tuples")
    arrays: float = Output(0.0, "1", "Constant arrays")
    loops: float = Output(0.0, "1", "Sums and swaps")
    cases: float = Output(0.0, "1", "A chain of comparisons")
    classes: float = Output(0.0, "1", "NaN and infinity")
    angles: float = Output(0.0, "1", "Trigonometry")
    others: float = Output(0.0, "1", "The rest of math")
    phasor: float = Output(0.0, "1", "Complex numbers")

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        x, y = self.x, self.y
        if y == 0.0:
            raise ValueError("y is 0")
        i, j = int(100.0 * x), int(7.0 * y) | 1
        n, unit = abs(i), x / (1.0 + abs(x))
        quotient, rest = divmod(i, j)
        self.division = i // j + 3 * (i % j) + i // 8 + i % 16 + i // -3 + quotient * rest
        self.remainder = x % y + x // y
        self.bits = (i << 3) + (i >> 2) + (i & j) + (i ^ ~j) + (n >> (n % 7)) + (((n << 5) | (n >> 3)) & 0xFF)
        self.powers = x**2 + y**-3 + abs(x) ** 1.7 + 2.0**j + 10.0**unit + j**3 + y ** (n % 5) + abs(y) ** 0.5
        self.rounding = math.floor(x) + 3 * math.ceil(y) + 7 * round(x) + 11 * math.trunc(y) + round(x * y, 2)
        self.extremes = min(x, y, 0.3) + max(i, j) + min(n, 40) + max(n - 30, 0) + (i > j) - (i < j)
        whole, real = MIXED[n % 3]
        self.tables = GAINS[n % 5] * GEARS[i % 6] + (x, y, unit)[n % 3] + FLAGS[n % 3] + whole * real + (j in GEARS)
        self.arrays = CURVE[n % len(CURVE)] + CURVE[-1 - n % 3] + GRID[n % 3, j % 4] + CURVE[n % 30 :].sum()
        self.arrays += np.float64(SINGLES[n % 3] * SINGLES[j % 3]) + int(BYTES[n % 4])
        total = 0
        for k in range(n):
            total += k * k
        for k in range(n, 0, -7):
            total -= k
        self.loops = total + euclid(n, abs(j)) + sum(GAINS) * x
        self.cases = by_case(n % 7, x)
        wild = math.inf if x > y else math.nan if x < -y else x
        self.classes = math.isnan(wild) + 2 * math.isinf(wild) + 4 * math.isfinite(wild) + 8 * (wild != x)
        self.angles = math.sin(x) + math.cos(x) + math.tan(unit) + math.atan2(y, x) + math.atan(y) + math.asin(unit)
        self.angles += math.acos(unit) + math.tanh(x) + math.sinh(unit) + math.cosh(unit) + math.degrees(x)
        self.others = math.hypot(x, y) + math.log(abs(y)) + math.log10(abs(y)) + math.log2(abs(y)) + math.expm1(unit)
        self.others += math.log1p(unit) + math.erf(x) + math.erfc(y) + math.copysign(y, x) + math.sqrt(abs(x))
        self.others += math.asinh(x) + math.acosh(1.0 + abs(y)) + math.atanh(unit) + math.pow(abs(y), unit)
        self.phasor = abs(complex(x, y) * complex(y, 1.0) + 2.0)
        return 0
