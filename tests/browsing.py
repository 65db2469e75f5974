"""Pages in headless Chromium."""

import time
from urllib.parse import urlsplit

FLAGS = ["--enable-unsafe-swiftshader", "--disable-gpu-compositing", "--disable-gpu-rasterization"]
"""Only WebGL goes through the emulated graphics card, which is slow."""


def _is_local(address):
    parts = urlsplit(address)
    return parts.scheme in ("file", "data", "blob") or parts.hostname == "127.0.0.1"


class Visit:
    """The window is small, because WebGL is computed on the processor."""

    def __init__(self, chromium):
        self.problems = []
        self.context = chromium.new_context(viewport={"width": 800, "height": 480}, device_scale_factor=0.5)
        self.context.set_default_timeout(120_000)
        self.context.route(lambda address: not _is_local(address), self._refuse)

    def _refuse(self, route):
        self.problems.append(f"request to {route.request.url}")
        route.abort()

    def open(self, address):
        page = self.context.new_page()
        page.on("console", lambda message: message.type == "error" and self.problems.append(message.text))
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("websocket", lambda socket: _is_local(socket.url) or self.problems.append(f"socket to {socket.url}"))
        page.goto(address)
        return page


def until(page, condition, patience=120.0):
    """What the condition gives once it is true."""
    deadline = time.monotonic() + patience
    while not (found := condition()):
        assert time.monotonic() < deadline, "the page never got there"
        page.wait_for_timeout(250)
    return found
