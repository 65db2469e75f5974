"""What depends on what among the members of an assembly, and the order of evaluation that follows from it."""

import re
from dataclasses import dataclass
from functools import cache

from fmu_components.assembly.continuous import Visit
from fmu_components.continuous_forms import ALL, ContinuousForm, Dependence
from fmu_components.core.errors import InputError
from fmu_components.core.layout import Variable
from fmu_components.network.stepping import ScheduleEntry
from fmu_components.reading.options import option

Known = int | tuple[int, str]
"""A bus index that no member writes, or a member's number with the name of one of its states."""


@dataclass(frozen=True)
class Member:
    name: str
    form: ContinuousForm
    inputs: dict[str, int]
    outputs: dict[str, int]
    """Both have the bus indices of the member's own variables."""
    states: list[tuple[Variable, Variable]]
    """Each with its derivative."""
    entry: ScheduleEntry


@dataclass(frozen=True)
class _Needs:
    """Those of one output or derivative, within its member."""

    states: frozenset[Known]
    signals: frozenset[int]
    """Bus indices, from before the formulas that lead to the member's inputs."""
    is_motion: bool


def operands_of(program: list[tuple[int, int, int, int, int]]) -> dict[int, frozenset[int]]:
    """For each result, the bus indices that it is worked out from."""
    found: dict[int, frozenset[int]] = {}
    for _, result, *operands in program:
        found[result] = frozenset().union(*(found.get(each, {each}) for each in operands))
    return found


def _needs_of(number: int, member: Member) -> dict[str, _Needs]:
    formulas = operands_of(list(member.entry.program))

    @cache
    def needs(states: str, inputs: str, is_motion: bool) -> _Needs:
        own = [(number, state.name) for state, _ in member.states if re.fullmatch(states, state.name)]
        sources = [source for name, source in member.inputs.items() if re.fullmatch(inputs, name)]
        signals = frozenset[int]().union(*(formulas.get(source, {source}) for source in sources))
        return _Needs(frozenset(own), signals, is_motion)

    def of(name: str) -> _Needs:
        rules = (*member.form.dependences, Dependence(ALL, ALL, ALL))
        rule, match = next((each, match) for each in rules if (match := re.fullmatch(each.unknowns, name)))
        states, inputs = rule.states, rule.inputs
        for place, group in enumerate(match.groups(""), 1):
            states, inputs = (each.replace(f"\\{place}", re.escape(group)) for each in (states, inputs))
        return needs(states, inputs, rule.is_motion)

    return {name: of(name) for name in (*member.outputs, *(rate.name for _, rate in member.states))}


class Feedthrough:
    def __init__(self, members: list[Member]) -> None:
        self._members = members
        self._needs = [_needs_of(number, member) for number, member in enumerate(members)]
        self._writers = {
            bus_index: needs[name]
            for member, needs in zip(members, self._needs)
            for name, bus_index in member.outputs.items()
        }
        self._resolved: dict[_Needs, frozenset[Known]] = {}
        self.visits: list[Visit] = []
        self.visits_for_rates = 0
        self._order()

    def of_signal(self, bus_index: int) -> frozenset[Known]:
        return self._resolve(self._writers[bus_index]) if bus_index in self._writers else frozenset({bus_index})

    def of_rate(self, number: int, name: str) -> frozenset[Known]:
        return self._resolve(self._needs[number][name])

    def _resolve(self, needs: _Needs) -> frozenset[Known]:
        if needs not in self._resolved:
            self._resolved[needs] = needs.states.union(*{self.of_signal(each) for each in needs.signals})
        return self._resolved[needs]

    def _order(self) -> None:
        """A member is visited once all its inputs are known, and earlier too if others wait for some of its outputs."""
        unknown = set(self._writers)
        left = {number: dict(needs) for number, needs in enumerate(self._needs) if needs}
        while left:
            ready = {
                number: [name for name, each in needs.items() if unknown.isdisjoint(each.signals)]
                for number, needs in left.items()
            }
            whole = [number for number in left if len(ready[number]) == len(left[number])]
            turns = [(number, ready[number]) for number in whole] or [self._early_visit(left, ready)]
            for number, names in turns:
                outputs = self._members[number].outputs
                self.visits.append(Visit(number, not all(left[number][name].is_motion for name in names)))
                if any(name not in outputs for name in names):
                    self.visits_for_rates = len(self.visits)
                unknown -= {outputs[name] for name in names if name in outputs}
                left[number] = {name: each for name, each in left[number].items() if name not in names}
            left = {number: needs for number, needs in left.items() if needs}

    def _early_visit(self, left: dict[int, dict[str, _Needs]], ready: dict[int, list[str]]) -> tuple[int, list[str]]:
        """The last member with outputs that are awaited, since a chassis's strokes wait for the body after it."""
        awaited = {signal for needs in left.values() for each in set(needs.values()) for signal in each.signals}
        for number in reversed(left):
            wanted = [name for name in ready[number] if self._members[number].outputs.get(name) in awaited]
            if any(left[number][name].is_motion for name in wanted):
                return number, [name for name in ready[number] if left[number][name].is_motion]
            if wanted:
                return number, ready[number]
        raise self._loop_error(left)

    def _loop_error(self, left: dict[int, dict[str, _Needs]]) -> InputError:
        """Follows unknown signals upstream until one comes again."""
        names = {
            bus_index: f"{self._members[number].name}.{name}"
            for number in left
            for name, bus_index in self._members[number].outputs.items()
            if name in left[number]
        }
        waiting = (each.signals & names.keys() for needs in left.values() for each in needs.values())
        path = [min(next(filter(None, waiting)))]
        while path.count(path[-1]) == 1:
            path.append(min(self._writers[path[-1]].signals & names.keys()))
        loop = ", ".join(names[each] for each in path[path.index(path[-1]) : -1])
        cause = f"model exchange cannot hold the algebraic loop through {loop}"
        way_out = f"open it with {option('expose')}, or leave a component out with {option('without')}"
        return InputError(f"{cause}; {way_out}")
