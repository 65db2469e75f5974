"""Opening the socket of a UDP link."""

import socket

from fmu_components.core.errors import JounceError
from orchestrator.master.plan import Endpoint


def open_socket(endpoint: Endpoint) -> socket.socket:
    opened = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    opened.setblocking(False)
    try:
        if endpoint.address:
            opened.bind((endpoint.address, endpoint.port))
    except OSError as error:
        opened.close()
        where = f"{endpoint.address}:{endpoint.port}"
        raise JounceError(f"the link '{endpoint.name}' cannot listen on {where}: {error.strerror}") from error
    return opened
