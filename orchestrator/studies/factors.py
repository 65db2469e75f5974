"""The keys that a study varies, and the values that each takes."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.units import Unit, parse_unit, split_quantity, to_si
from orchestrator.evaluation.signals import Series
from orchestrator.studies.assignments import assignment, label
from orchestrator.studies.schema import (
    MAX_CASES,
    MAX_FACTORS,
    MAX_LEVELS,
    DistributionSpec,
    NormalSpec,
    RangeSpec,
    SampleSpec,
    StudySpec,
)


class Level(NamedTuple):
    assignment: str
    label: str
    number: float | None
    """In the factor's unit. None unless all of the factor's values are numbers."""


@dataclass(frozen=True)
class Factor:
    key: str
    levels: list[Level]
    """The values of a grid, or one for each sample."""
    unit: str
    """As it was written. Bare numbers have none."""
    is_sampled: bool

    @property
    def is_numeric(self) -> bool:
        return self.levels[0].number is not None

    @property
    def is_seed(self) -> bool:
        """Its values repeat a test, and their size means nothing."""
        return self.key.lower().endswith("seed")

    @property
    def si(self) -> Unit | None:
        """None where only the key knows the unit: for a bare number, and for g, which may be a mass."""
        return parse_unit(self.unit) if self.unit not in ("", "g") else None


@contextmanager
def _about(key: str, where: Location | None) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(f"{key}: {error}", where) from None


def _in_one_unit(values: Sequence[Any]) -> tuple[list[float], str]:
    """In the first unit that is given. Raises ValueError."""
    split = [split_quantity(value, "1") for value in values]
    if not (unit := next((given for _, given in split if given), "")):
        return [to_si(value, "1") for value in values], ""
    parse_unit(unit)
    if bare := [value for value, (number, given) in zip(values, split) if number and not given]:
        raise ValueError(f"'{bare[0]}' has no unit, but another value has; write one for each, or for none")
    return [to_si(value, unit) for value in values], unit


def _listed(key: str, values: list[Any], where: Location | None) -> tuple[list[Level], str]:
    numbers: Sequence[float | None]
    try:
        for _, given in (split_quantity(value, "1") for value in values):
            parse_unit(given or "1")
    except ValueError:
        numbers, unit = [None] * len(values), ""
    else:
        numbers, unit = _in_one_unit(values)
    if None in values:
        raise ValueError("a value is empty")
    places = [getattr(value, "where", where) for value in values]
    return [Level(assignment(key, v, place), label(v), n) for v, place, n in zip(values, places, numbers)], unit


def _computed(key: str, numbers: Any, unit: str, digits: int, where: Location | None) -> list[Level]:
    texts = [f"{number:.{digits}g}" for number in numbers]
    return [Level(assignment(key, value := f"{text} {unit}".strip(), where), value, float(text)) for text in texts]


def _range(spec: RangeSpec) -> tuple[Series, str]:
    (first, last, *steps), unit = _in_one_unit([spec.first, spec.to, *filter(None, [spec.step])])
    if spec.count and steps:
        raise ValueError("give `step` or `count`, not both")
    if not (count := spec.count):
        if not steps and (unit or first % 1.0 or last % 1.0):
            raise ValueError("give a `step` or a `count`")
        step = abs(steps[0]) if steps else 1.0
        if abs(last - first) >= step * MAX_CASES:
            raise ValueError(f"the step is so small that it gives more than the limit of {MAX_CASES} cases")
        if not math.isclose(strides := abs(last - first) / step, round(strides), abs_tol=1e-6):
            raise ValueError(f"steps of {spec.step} from {spec.first} do not end at {spec.to}")
        count = round(strides) + 1
    elif count == 1 and first != last:
        raise ValueError("a `count` of 1 cannot include both ends")
    numbers = np.linspace(first, last, count)
    return np.where(np.abs(numbers) < 1e-14 * abs(last - first), 0.0, numbers), unit


def _grid_factor(key: str, given: RangeSpec | list[Any], where: Location | None) -> Factor:
    with _about(key, where):
        if isinstance(given, RangeSpec):
            numbers, unit = _range(given)
            levels = _computed(key, numbers, unit, 13, where)
        else:
            levels, unit = _listed(key, given, where)
        (twice, count), *_ = Counter(each.label for each in levels).most_common(1)
        if count > 1:
            raise ValueError(f"'{twice}' is there twice; note that a comma ends a value, so write a decimal point")
    return Factor(key, levels, unit, is_sampled=False)


def _normal(spec: NormalSpec, shares: Series) -> tuple[Series, str]:
    from scipy.stats import truncnorm

    (mean, deviation, *limits), unit = _in_one_unit([spec.mean, spec.deviation, *filter(None, [spec.min, spec.max])])
    low, high = limits[0] if spec.min else -math.inf, limits[-1] if spec.max else math.inf
    if deviation <= 0.0 or low >= high:
        raise ValueError("`deviation` must be above 0, and `min` below `max`")
    return truncnorm.ppf(shares, (low - mean) / deviation, (high - mean) / deviation, mean, deviation), unit


def _sampled_factor(key: str, spec: DistributionSpec, shares: Series, where: Location | None) -> Factor:
    """`shares` lie evenly between 0 and 1."""
    with _about(key, where):
        if spec.choice:
            choices, unit = _listed(key, spec.choice, where)
            return Factor(key, [choices[int(share * len(choices))] for share in shares], unit, is_sampled=True)
        if spec.normal:
            numbers, unit = _normal(spec.normal, shares)
        else:
            (low, high), unit = _in_one_unit(spec.uniform or spec.integers or ())
            if low >= high or (spec.integers and max(-low, high) > 1e12):
                raise ValueError("give the lower end first" if low >= high else "integers may be up to 1e12")
            numbers = low + (np.floor(shares * (high - low + 1.0)) if spec.integers else shares * (high - low))
        return Factor(key, _computed(key, numbers, unit, 13 if spec.integers else 9, where), unit, is_sampled=True)


def _shares(spec: SampleSpec) -> Series:
    from scipy.stats import qmc

    generator, size = np.random.default_rng(spec.seed), len(spec.factors)
    if spec.method == "monte_carlo":
        return generator.random((spec.count, size))
    return np.asarray(qmc.LatinHypercube(size, rng=generator).random(spec.count))


def _refuse_large(study: StudySpec) -> None:
    """Before any level is made."""
    key, sample = "grid" if study.grid else "sample", study.sample
    if (factors := len(study.grid) + len(sample.factors if sample else ())) > MAX_FACTORS:
        raise study.error(f"the study has {factors} factors, and the limit is {MAX_FACTORS}", key)
    count = max(len(study.variants), 1) * (sample.count if sample else 1)
    for name, given in study.grid.items():
        with _about(name, study.where("grid", name)):
            count *= len(_range(given)[0] if isinstance(given, RangeSpec) else given)
    if count > MAX_CASES:
        cases = count if count < 1e15 else "over 1e15"
        raise study.error(f"the study has {cases} cases, and the limit is {MAX_CASES}", key)
    if count * factors > MAX_LEVELS:
        raise study.error(f"{count} cases times {factors} factors is over the limit of {MAX_LEVELS}", key)


def factors_of(study: StudySpec) -> list[Factor]:
    """Those of the grid, then the sampled ones."""
    _refuse_large(study)
    factors = [_grid_factor(key, given, study.where("grid", key)) for key, given in study.grid.items()]
    if sample := study.sample:
        for (key, spec), shares in zip(sample.factors.items(), _shares(sample).T):
            if any(key.lower() == each.lower() for each in study.grid):
                raise sample.error(f"{key} is both in the grid and sampled", "factors", key)
            factors.append(_sampled_factor(key, spec, shares, sample.where("factors", key)))
    return factors
