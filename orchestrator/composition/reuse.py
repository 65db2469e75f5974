"""What one system hands on to the next, where case after case is built and only stepped."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from orchestrator.composition.components import PreparedInstance
from orchestrator.composition.fmus import is_built_in, open_fmu
from orchestrator.master.fmu import Fmu, InstanceVariable
from orchestrator.scenario.loading import Scenario
from orchestrator.wiring.connections import Wiring
from orchestrator.wiring.instance import Instance


class _Opened(NamedTuple):
    source: object
    fmu: Fmu


class _Wired(NamedTuple):
    layout: list[Any]
    signals: list[InstanceVariable]
    wiring: Wiring


def _goes_by_ports_alone(scenario: Scenario, instances: list[Instance]) -> bool:
    """Whether the wiring depends on nothing but the inputs and outputs of built-in components."""
    has_formulas = any(each.spec.inputs or each.spec.outputs or each.spec.events for each in scenario.vehicles())
    return not has_formulas and not any(instance.where for instance in instances)


def _are_alike(first: list[InstanceVariable], second: list[InstanceVariable]) -> bool:
    return len(first) == len(second) and all(a is b or vars(a) == vars(b) for a, b in zip(first, second))


class Reuse:
    """For `build_system`. Its systems share their parts, so nobody may change one, and only the latest can be run."""

    def __init__(self, folder: Path) -> None:
        """The unpacked FMUs of built-in components stay in `folder`."""
        self._folder, self._count = folder, 0
        self._earlier: dict[int, _Opened] = {}
        self._latest: dict[int, _Opened] = {}
        """Both by the identity of their sources."""
        self._wired: _Wired | None = None

    def begin(self) -> None:
        """Before each system. The FMUs that the last one did not use are deleted."""
        for _, fmu in self._earlier.values():
            shutil.rmtree(fmu.folder, ignore_errors=True)
        self._earlier, self._latest = self._latest, {}

    def open_fmu(self, part: PreparedInstance, scenario: Scenario, folder: Path) -> Fmu:
        if not is_built_in(part, scenario):
            return open_fmu(part, scenario, folder)
        key = id(part.source)
        if key in self._earlier:
            self._latest[key] = self._earlier.pop(key)
        elif key not in self._latest:
            self._count += 1
            self._latest[key] = _Opened(part.source, open_fmu(part, scenario, self._folder / str(self._count)))
        return self._latest[key].fmu

    def wiring(self, scenario: Scenario, instances: list[Instance], connect: Callable[[], Wiring]) -> Wiring:
        """The last one, if `connect` would give the same. The instances then take over the variables that it names."""
        if not _goes_by_ports_alone(scenario, instances):
            return connect()
        layout = [
            (each.name, each.scope, each.prefix, each.serves, each.connections, *each.values) for each in instances
        ]
        signals = [each for instance in instances for kind in ("input", "output") for each in instance.signals(kind)]
        if not (self._wired and self._wired.layout == layout and _are_alike(self._wired.signals, signals)):
            self._wired = _Wired(layout, signals, connect())
        by_name = {instance.name: instance for instance in instances}
        for signal in self._wired.signals:
            by_name[signal.instance].variables[signal.local_name] = signal
        return self._wired.wiring
