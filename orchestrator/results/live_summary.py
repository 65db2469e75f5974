"""What a run's summary says of its pacing and its links."""

from typing import Any

from orchestrator.composition.system import System
from orchestrator.master.plan import Outcome
from orchestrator.master.udp import IGNORED

_GRANTS = {"cpu": "CPU pinning", "priority": "Real-time priority", "lock_memory": "Locked memory"}


def live_sections(system: System, outcome: Outcome) -> dict[str, Any]:
    sections: dict[str, Any] = {}
    if system.plan.pace.paced:
        times = {"latest": 1e-9 * outcome.pace.latest, "dropped": 1e-9 * outcome.pace.dropped}
        sections["pacing"] = {"overrun": system.scenario.spec.realtime.overrun, **times, **outcome.grants}
    for name, counts in outcome.packets.items():
        layout = {way: [each.name for each in signals] for way, signals in system.live.packets[name]._asdict().items()}
        sections.setdefault("links", {})[name] = counts | layout
    return sections


def live_lines(summary: dict[str, Any]) -> dict[str, str]:
    lines = {}
    if pacing := summary.get("pacing"):
        dropped = f", {pacing['dropped'] * 1e3:.1f} ms dropped in all" if pacing["overrun"] == "drop" else ""
        lines["Overrun policy"] = f"{pacing['overrun']}; at most {pacing['latest'] * 1e3:.2f} ms late{dropped}"
        lines |= {label: pacing[key] for key, label in _GRANTS.items() if key in pacing}
    for name, counts in summary.get("links", {}).items():
        kinds = ("sent", "accepted", *(kind for kind in ("unsent", *IGNORED, "lost", "timeouts") if counts[kind]))
        lines[f"Packets of {name}"] = ", ".join(f"{counts[kind]} {kind}" for kind in kinds)
    return lines
