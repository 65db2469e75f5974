"""The part of a step in which the outside acts: UDP links, the parent's mailbox, or the notes of an earlier run."""

from fmu_components.core.component import OK
from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel
from orchestrator.master.controls import Control, follow_targets
from orchestrator.master.shared import CHANGE_WIDTH, Ring
from orchestrator.master.udp import UdpLink, serve_link


class Live(Struct):
    after: int = -1
    """The FMU after whose step it comes, or -1 for the start of the macro step."""
    controls: list[Control]
    """The first are those of the mailbox."""
    links: list[UdpLink]
    is_replay: bool
    script: list[float]
    """The changes to replay."""
    played: int


@kernel
def serve(live: Live, bus: list[float], ring: Ring, tick: int, step: float) -> int:
    if live.is_replay:
        while live.played < len(live.script) and live.script[live.played] <= tick:
            live.controls[int(live.script[live.played + 1])].wanted = live.script[live.played + 2]
            live.played += CHANGE_WIDTH
    else:
        for index, wanted in enumerate(ring.mailbox):
            live.controls[index].wanted = wanted
        for link in live.links:
            status = serve_link(link, live.controls, bus, ring, tick, step)
            if status != OK:
                return status
    follow_targets(live.controls, bus, ring, tick)
    return OK
