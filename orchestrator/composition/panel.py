"""How a cockpit takes part in a run, from the parent process."""

import math
import threading
from pathlib import Path
from typing import Protocol

from fmu_components.core.layout import Block
from orchestrator.composition.live_wiring import Handle
from orchestrator.composition.system import System
from orchestrator.master.controls import RELEASED


class Panel:
    """The scenario's `live.controls`, in SI. Any thread may use it."""

    def __init__(self, system: System, mailbox: Block, stop: threading.Event) -> None:
        self.handles: dict[str, Handle] = {each.signal.name: each for each in system.live.handles[: len(mailbox)]}
        self._places = {name: index for index, name in enumerate(self.handles)}
        self._mailbox, self._stop = mailbox, stop

    def set(self, name: str, value: float | None) -> None:
        """The value is held within the variable's limits. None, or one that is not finite, lets the control go."""
        control = self.handles[name].control
        is_held = value is not None and math.isfinite(value)
        held = min(max(value or 0.0, control.minimum), control.maximum)
        self._mailbox[self._places[name]] = held if is_held else RELEASED

    def stop(self) -> None:
        """End the run, as Ctrl-C would."""
        self._stop.set()


class Watcher(Protocol):
    """Its calls delay the recording, though never a step, so they should return at once."""

    def begin(self, system: System, panel: Panel, folder: Path) -> None:
        """Before the first step."""

    def watch(self, signals: Block, timing: Block, frames: Block) -> None:
        """New rows, of which there may be none: of `plan.schedule.recorded` in SI, of the timing, of `plan.frames`."""
