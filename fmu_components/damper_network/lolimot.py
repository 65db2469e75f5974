"""Growing a network by LOLIMOT, the local linear model tree.

Each round splits the boxes of the worst local models along each axis in turn, and keeps the best split. The error is
that of a free run through the FMU's own kernels, never of a one-step prediction. The models act on one state, so all
are estimated again for each split. The bounds on the parameters keep every candidate passive.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numba.extending import register_jitable
from scipy.optimize import least_squares

from fmu_components.core.vectors import clamp
from fmu_components.damper_network.component import NetworkData
from fmu_components.damper_network.dynamics import (
    LocalModel,
    Shared,
    advance,
    blend,
    force_after,
    friction_after,
    tension,
    validity,
)
from fmu_components.damper_network.log import Series
from fmu_components.damper_network.record import LEAD_IN, STEP, Record

_MAX_STRETCHES, _SCREENING_STRETCHES = 48, 10
"""How many stretches of the log estimate a network, and how many compare splits."""
_CANDIDATES = 3
_LEAST_GAIN = 0.02
"""Growing ends after two splits in a row that each lower the error by less than this share."""
_PRIOR = 0.003
"""What a unit of distance from the prior costs, as a share of the force's RMS."""
_ROWS = np.dtype([(name, np.float64) for name in LocalModel._fields])

# The scaled unknowns, each with its lower bound, start and upper bound.
_SHARED = np.transpose(
    [
        np.log([1e-4, 2e-3, 0.1]),  # log of the mean damping over the stiffness
        [0.0, 0.05, 2.0],  # friction
        np.log([2e-5, 2e-4, 1e-3]),  # log of the presliding
        [0.0, 0.01, np.inf],  # gas stiffness
        [-np.inf, 0.0, np.inf],  # force offset
    ]
)
_LOCAL = np.transpose(
    [
        [-1.0, 0.0, 1.0],  # log of the ratio
        [-3.0, 0.0, 4.0],  # log of the damping
        [0.0, 0.3, 1.0],  # blow-off, as a share of the box's least force
        [0.0, 0.05, 3.0],  # parallel damping
    ]
)

for _kernel in (clamp, validity, blend, force_after, advance, friction_after, tension):
    register_jitable(_kernel)


@njit
def _free_run(models: Any, shared: Shared, extension: Series, rate: Series) -> tuple[Series, Series]:
    """The tension and the series spring's force, from rest."""
    total, oil = np.zeros(len(rate)), np.zeros(len(rate))
    at, friction = blend(models, shared, 0.0, extension[0]), 0.0
    for index in range(1, len(rate)):
        start, end = (extension[index - 1], rate[index - 1]), (extension[index], rate[index])
        oil[index], at = advance(models, shared, at, oil[index - 1], start, end, STEP)
        friction = friction_after(shared, friction, end[0] - start[0])[0]
        total[index] = tension(shared, at, oil[index], friction, end[0], end[1])
    return total, oil


@njit
def _local_errors(models: Any, shared: Shared, oil: Series, extension: Series, error: Series) -> Series:
    """The squared error, shared out by validity."""
    sums, weights = np.zeros(len(models)), np.zeros(len(models))
    for index in range(len(error)):
        for place in range(len(models)):
            weights[place] = validity(models[place], shared, oil[index], extension[index])[0]
        total = weights.sum()
        for place in range(len(models)):
            sums[place] += weights[place] / total * error[index] ** 2
    return sums


class Fit(NamedTuple):
    data: NetworkData
    offset: float
    """The log's constant tension: the load cell's offset less the gas force."""


class _Tree(NamedTuple):
    boxes: Series
    """For each local model, its low and high force and extension."""
    unknowns: Series
    """The shared ones, then four for each local model."""
    error: float = np.inf


def _training_part(record: Record, count: int) -> Record:
    """The stretches that are not held out, each with its lead-in, joined end to end. At most `count`, spread evenly."""
    numbers = np.unique(record.stretch[~record.held_out])
    numbers = numbers[np.linspace(0, len(numbers) - 1, min(len(numbers), count)).round().astype(int)]
    samples, needed = np.isin(record.stretch, numbers), np.zeros(len(record.rate), bool)
    for number in numbers:
        first, last = record.time[record.stretch == number][[0, -1]]
        needed[max(int((first - LEAD_IN) / STEP), 0) : int(last / STEP) + 2] = True
    time = record.time[samples]
    time = time - STEP * np.cumsum(~needed)[(time / STEP).astype(int)]
    return Record(
        record.extension[needed], record.rate[needed], time, record.tension[samples], record.stretch[samples], []
    )


class _Problem:
    def __init__(self, record: Record, stretches: int) -> None:
        self.record, part = _training_part(record, stretches), _training_part(record, _MAX_STRETCHES)
        rate = part.at_samples(part.rate)
        self.force, self.damping = float(part.tension.std()), float(part.tension.std() / rate.std())
        self.rest = float(np.median(part.tension[np.abs(rate) <= np.quantile(np.abs(rate), 0.1)]))
        ranges = np.quantile(np.abs(part.tension - self.rest), 0.999), np.abs(record.extension).max()
        self.force_range, self.extension_range = (float(f"{each:.2g}") for each in ranges)

    def root(self) -> _Tree:
        box = [-self.force_range, self.force_range, -self.extension_range, self.extension_range]
        return _Tree(np.array([box]), np.r_[_SHARED[1], _LOCAL[1]])

    def network(self, tree: _Tree) -> tuple[Any, Shared, float]:
        """The local models, what they share, and the force offset."""
        time, friction, presliding, gas, offset = tree.unknowns[:5].tolist()
        ratio, damping, blow_off, parallel = tree.unknowns[5:].reshape(-1, 4).T
        least = np.maximum(np.maximum(tree.boxes[:, 0], -tree.boxes[:, 1]), 0.0)
        local = np.exp(ratio), self.damping * np.exp(damping), least * blow_off, self.damping * parallel
        shared = Shared(
            stiffness=self.damping / math.exp(time),
            friction=self.force * friction,
            presliding=math.exp(presliding),
            gas_stiffness=self.force * gas / self.extension_range,
            force_range=self.force_range,
            extension_range=self.extension_range,
        )
        return np.column_stack([tree.boxes, *local]).view(_ROWS)[:, 0], shared, self.rest + self.force * offset

    def run(self, tree: _Tree) -> tuple[Series, Series]:
        """The error at the samples, and the series spring's force at the steps."""
        models, shared, offset = self.network(tree)
        total, oil = _free_run(models, shared, self.record.extension, self.record.rate)
        return self.record.at_samples(total) + offset - self.record.tension, oil

    def worst(self, tree: _Tree) -> list[int]:
        (error, oil), part = self.run(tree), self.record
        sums = _local_errors(*self.network(tree)[:2], part.at_samples(oil), part.at_samples(part.extension), error)
        return list(np.argsort(-sums)[:_CANDIDATES])

    def estimated(self, tree: _Tree, iterations: int) -> _Tree:
        """A weak prior settles what the log leaves open."""
        low, prior, high = np.hstack([_SHARED, np.tile(_LOCAL, len(tree.boxes))])

        def residuals(unknowns: Series) -> Series:
            error = self.run(_Tree(tree.boxes, unknowns))[0]
            return np.concatenate([error / (self.force * np.sqrt(len(error))), _PRIOR * (unknowns - prior)[5:]])

        found = least_squares(residuals, tree.unknowns, bounds=(low, high), max_nfev=iterations, ftol=1e-3)
        return _Tree(tree.boxes, found.x, math.sqrt(2.0 * found.cost))


def _splits(tree: _Tree, index: int) -> Iterator[_Tree]:
    """In halves along each axis, and at a quarter of the force, since valves open early. The parts start as copies."""
    local = tree.unknowns[5:].reshape(-1, 4)
    unknowns = np.r_[tree.unknowns[:5], np.delete(local, index, 0).ravel(), local[index], local[index]]
    for low, share in ((0, 0.5), (0, 0.25), (2, 0.5)):
        parts = tree.boxes[[index, index]]
        inner, outer = sorted(parts[0, low : low + 2], key=abs)
        if inner != -outer or share == 0.5:
            parts[0, low + 1] = parts[1, low] = inner + share * (outer - inner)
            yield _Tree(np.vstack([np.delete(tree.boxes, index, 0), parts]), unknowns)


def fit_network(record: Record, max_models: int, progress: Callable[[int], None] = lambda _: None) -> Fit:
    """Sees nothing of the held-out force. `progress` is told the number of local models so far."""
    problem, screening = _Problem(record, _MAX_STRETCHES), _Problem(record, _SCREENING_STRETCHES)
    best = tree = problem.estimated(problem.root(), 20)
    while len(tree.boxes) < min(max_models, len(best.boxes) + 2):
        progress(len(tree.boxes))
        trials = [screening.estimated(each, 5) for index in problem.worst(tree) for each in _splits(tree, index)]
        tree = problem.estimated(min(trials, key=lambda each: each.error), 8)
        if tree.error < (1.0 - _LEAST_GAIN) * best.error:
            best = tree
    models, shared, offset = problem.network(problem.estimated(best, 30))
    return Fit(NetworkData(shared=shared, models=[LocalModel(*row) for row in models.tolist()]), offset)
