"""The 3D scene of a scenario, in a browser."""

from typing import TYPE_CHECKING

import numpy as np

from fmu_components.core.errors import InputError, JounceError
from fmu_components.core.layout import Block
from orchestrator.scenario.loading import Scenario

if TYPE_CHECKING:
    import viser

HOST = "127.0.0.1"


def open_server(port: int) -> "viser.ViserServer":
    """On loopback, with nothing that reaches outside. Port 0 takes a free one."""
    import contextlib
    import io

    try:
        import viser
    except ImportError as error:
        raise JounceError("the 3D view needs viser: pip install 'jounce[view]'") from error
    with contextlib.redirect_stdout(io.StringIO()):
        server = viser.ViserServer(HOST, port, label="Jounce", verbose=False)
        if port and server.get_port() != port:
            server.stop()
            raise InputError(f"port {port} is in use; name another with --port, or 0 for any")
    server.gui.configure_theme(show_logo=False, show_share_button=False)
    return server


class Stage:
    def __init__(self, server: "viser.ViserServer", scenario: Scenario, frame_names: list[str]) -> None:
        self._places = [index for index, name in enumerate(frame_names) if ".position." in name]
        self._points = server.scene.add_point_cloud("/bodies", np.zeros((1, 3)), (40, 40, 40), point_size=0.1)

    def show(self, row: Block) -> None:
        points = row[self._places].reshape(-1, 3)
        self._points.points = points - points[0]
