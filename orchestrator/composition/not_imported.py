"""What stays open in a system whose users' Python files are not imported, so that their ports are unknown."""

from dataclasses import dataclass, field

from fmu_components.core.errors import InputError
from orchestrator.composition.components import PreparedInstance
from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.groups import ValueReference
from orchestrator.wiring.connections import MAIN


@dataclass
class NotImported:
    parts: list[PreparedInstance] = field(default_factory=list)
    signals: dict[str, InstanceVariable] = field(default_factory=dict)
    """Those of theirs that formulas use."""
    unverified: list[InputError] = field(default_factory=list)
    """The problems that their ports may settle."""

    def may_have(self, pattern: str) -> bool:
        """Whether a full name, which may hold a star, can be one of theirs."""
        head, star, _ = pattern.lower().removeprefix(f"{MAIN}.").partition("*")
        names = (f"{name.lower()}." for part in self.parts for name in (part.name, part.name.removeprefix(part.prefix)))
        return any(head.startswith(name) or (star and name.startswith(head)) for name in names)

    def signal(self, name: str) -> InstanceVariable | None:
        """A stand-in without a unit, so that the rest of a formula can be checked."""
        if not self.may_have(name):
            return None
        instance, _, variable = name.partition(".")
        return self.signals.setdefault(name, InstanceVariable(instance, variable, "output", ValueReference("Real", 0)))

    def certain(self, problems: list[InputError]) -> list[InputError]:
        """Those that hold whatever their ports are. The others go to `unverified`."""
        self.unverified += [each for each in problems if self._may_settle(each)]
        return [each for each in problems if each not in self.unverified]

    def _may_settle(self, problem: InputError) -> bool:
        if problem.code == "unconnected":
            return bool(self.parts)
        return problem.code == "unknown" and self.may_have(problem.subject)
