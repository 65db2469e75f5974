"""What a run's summary says of its pacing and its links."""

from typing import Any

from orchestrator.composition.system import System
from orchestrator.master.plan import Outcome


def live_sections(system: System, outcome: Outcome) -> dict[str, Any]:
    sections: dict[str, Any] = {}
    if system.plan.pace.paced:
        times = {"latest": 1e-9 * outcome.pace.latest, "dropped": 1e-9 * outcome.pace.dropped}
        sections["pacing"] = {"overrun": system.scenario.spec.realtime.overrun, **times, **outcome.grants}
    for name, counts in outcome.packets.items():
        layout = {way: [each.name for each in signals] for way, signals in system.live.packets[name]._asdict().items()}
        sections.setdefault("links", {})[name] = counts | layout
    return sections
