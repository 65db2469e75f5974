"""Which instances step at once, one in each lane of the processor's vector registers."""

from collections.abc import Sequence

from orchestrator.master.plan import ScheduledInstance

LANES = 4
_FEWEST = 3
"""A step in lanes takes as long however many are in use, and two instances gain nothing by it."""


def _reads_from(member: ScheduledInstance, other: ScheduledInstance) -> bool:
    operands = [operand for each in member.program for operand in (each.a, each.b, each.c)]
    outputs = range(other.first_output, other.first_output + len(other.outputs))
    return any(bus_index in outputs for bus_index in (*member.sources.values(), *operands))


def _can_join(member: ScheduledInstance, earlier: Sequence[ScheduledInstance]) -> bool:
    first = earlier[0]
    is_same_fmu = member.folder == first.folder
    is_same_rate = (member.every, member.delay) == (first.every, first.delay) and member.substeps == first.substeps == 1
    is_fed = any(_reads_from(member, other) for other in earlier)
    return len(earlier) < LANES and is_same_fmu and is_same_rate and not is_fed


def lane_groups(members: Sequence[ScheduledInstance], live_after: int) -> list[range]:
    """The indices of consecutive instances of one FMU that get the same inputs together as one after another.

    The live controls and links, which change inputs, are served after the instance `live_after`.
    """
    groups: list[range] = []
    first = 0
    for index in range(1, len(members) + 1):
        if index == len(members) or index - 1 == live_after or not _can_join(members[index], members[first:index]):
            groups.append(range(first, index))
            first = index
    return [group for group in groups if len(group) >= _FEWEST]
