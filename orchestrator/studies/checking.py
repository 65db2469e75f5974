"""Finding before any run the mistakes that only building a system shows, such as a misspelt or unbounded parameter."""

from collections import defaultdict
from collections.abc import Iterable

from fmu_components.reading.units import split_quantity
from orchestrator.composition.system import temporary_system
from orchestrator.scenario.loading import load_case
from orchestrator.scenario.unused.tally import Tally
from orchestrator.studies.case import Case


def _split(assignment: str) -> tuple[str, float | None]:
    """The assignment without its number, and that number."""
    key, _, value = assignment.partition("=")
    try:
        number, unit = split_quantity(value, "1")
    except ValueError:
        return assignment, None
    return f"{key}={unit}", number


def _extremes(cases: Iterable[Case]) -> list[Case]:
    """Of the cases that differ only in numbers, those with the least and the greatest of each."""
    groups: dict[tuple[object, ...], list[tuple[Case, list[float]]]] = defaultdict(list)
    for case in cases:
        parts = [_split(each) for each in case.assignments]
        numbers = [0.0, *(number for _, number in parts if number is not None)]
        groups[(case.scenario, *(rest for rest, _ in parts))].append((case, numbers))
    chosen = []
    for members in groups.values():
        for column in zip(*(numbers for _, numbers in members)):
            chosen += [members[column.index(pick(column))][0] for pick in (min, max)]
    return list(dict.fromkeys(chosen))


def check(cases: Iterable[Case]) -> None:
    """Raises InputError. It also compiles what the cache lacks."""
    for case in _extremes(cases):
        with temporary_system(load_case(case.scenario, case.assignments, Tally())):
            pass
