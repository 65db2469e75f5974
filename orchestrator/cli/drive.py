"""jounce drive."""

import contextlib
import threading
import webbrowser
from pathlib import Path

from orchestrator.cli.terminal import announce, out
from orchestrator.live.cockpit import Cockpit
from orchestrator.live.drive import plan_drive
from orchestrator.live.pit_stop import VARIANTS
from orchestrator.live.server import HOST, open_server
from orchestrator.results.folder import refuse_used
from orchestrator.results.result import Result
from orchestrator.runner import execute


def run_drive(
    scenario: str, assignments: list[str], b: list[str], folder: Path | None, port: int, *, browser: bool
) -> Result:
    if folder:
        refuse_used(folder)
    drive, server = plan_drive(scenario, assignments, b, announce), open_server(port)
    address = f"http://{HOST}:{server.get_port()}"

    def invite() -> None:
        announce(f"The cockpit is at {address} until Ctrl-C")
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    server.on_client_connect(lambda _: announce("A page is connected"))
    cockpit = Cockpit(server, drive, invite)
    try:
        result = execute(scenario, drive.assignments, folder, realtime=True, announce=announce, watcher=cockpit)
    finally:
        with contextlib.redirect_stdout(None):
            server.stop()
    for variant in VARIANTS:
        if lines := cockpit.pit_stop.set_lines(variant):
            out.print(f"Variant {variant}:\n  " + " \\\n  ".join(lines), soft_wrap=True)
    return result
