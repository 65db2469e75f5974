"""`jounce check`."""

from orchestrator.cli.terminal import announce, out, print_table
from orchestrator.composition.system import build_system
from orchestrator.master.supervisor import Supervisor
from orchestrator.reports.digest import model_line
from orchestrator.runner import try_start
from orchestrator.scenario.loading import load_scenario


def run_check(scenario: str, assignments: list[str], *, run_code: bool) -> None:
    with Supervisor() as supervisor:
        system = build_system(load_scenario(scenario, assignments), supervisor.scratch, announce, live=True)
        notes = [*system.notes, *try_start(system, supervisor)]
    out.print(f"{scenario}: ok", soft_wrap=True)
    out.print(f"{model_line(system.size)}; {len(system.connections.feeds)} connections", soft_wrap=True)
    out.print("Stepping order: " + ", ".join(instance.name for instance in system.instances), soft_wrap=True)
    if loose := [each.name for each in system.connections.unconnected if each.mark != "Optional"]:
        out.print("Inputs that keep their start values: " + ", ".join(loose), soft_wrap=True)
    for name, packets in system.live.packets.items():
        for way, signals in ("to", packets.inputs), ("from", packets.outputs):
            if signals:
                rows = [(str(16 + 8 * index), each.name, each.unit) for index, each in enumerate(signals)]
                out.print(f"Packets of '{name}' {way} Jounce, {16 + 8 * len(signals)} bytes:")
                print_table(
                    [("0", "JNC1", ""), ("4", "sequence", ""), ("8", "time", "s"), *rows], ("Byte", "Value", "Unit")
                )
    for note in notes:
        out.print(f"note: {note}", soft_wrap=True)
