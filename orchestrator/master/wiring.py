"""Opening FMUs and connecting them by name.

Each instance has a scope, and a variable's port name is the scope followed by its own name. An input takes the output
with the same port name: `hub.spin` of a tire with scope `wheel.fl.` meets the chassis's `wheel.fl.hub.spin`.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import fmpy
from lxml import etree

from fmu_components.core.errors import InputError
from orchestrator.master.plan import Member, Schedule, Signal


class Fmu:
    """An .fmu file, unpacked beside itself."""

    def __init__(self, path: Path) -> None:
        self.description = fmpy.read_model_description(path)
        self.folder = Path(fmpy.extract(path, path.with_name(f"{path.stem}_files")))
        xml = etree.fromstring((self.folder / "modelDescription.xml").read_bytes())
        self.unrecorded = set(xml.xpath("//ScalarVariable[Annotations/Tool/Unrecorded]/@name"))

    def variables(self, causality: str) -> dict[str, Any]:
        return {each.name: each for each in self.description.modelVariables if each.causality == causality}


@dataclass
class Instance:
    name: str
    fmu: Fmu
    scope: str = ""
    parameters: dict[str, float] = field(default_factory=dict)
    every: int = 1
    """It steps once in this many macro steps."""


def wire(instances: list[Instance]) -> Schedule:
    """The instances step in the order given. Only outputs that are used or recorded go on the bus."""
    wanted = {instance.scope + name for instance in instances for name in instance.fmu.variables("input")}
    schedule = Schedule([], [], [], [])
    suppliers: dict[str, list[int]] = {}
    for instance in instances:
        description, declared = instance.fmu.description, instance.fmu.variables("parameter")
        member = Member(
            instance.name,
            instance.fmu.folder,
            description.coSimulation.modelIdentifier,
            description.guid,
            instance.every,
            {declared[name].valueReference: value for name, value in instance.parameters.items()},
            first_output=len(schedule.bus),
        )
        schedule.members.append(member)
        for name, output in instance.fmu.variables("output").items():
            if name not in instance.fmu.unrecorded:
                schedule.recorded.append(len(schedule.bus))
            elif instance.scope + name not in wanted:
                continue
            suppliers.setdefault(instance.scope + name, []).append(len(schedule.bus))
            member.outputs.append(output.valueReference)
            schedule.bus.append(Signal(f"{instance.name}.{name}", output.unit or "1", output.description or ""))

    for instance, member in zip(instances, schedule.members):
        for name, variable in instance.fmu.variables("input").items():
            places, target = suppliers.get(instance.scope + name, []), f"{instance.name}.{name}"
            sources = [schedule.bus[place] for place in places]
            if len(sources) > 1:
                raise InputError(f"{target} is driven by both {sources[0].name} and {sources[1].name}")
            if not sources:
                schedule.unconnected.append(target)
            elif sources[0].unit != (variable.unit or "1"):
                raise InputError(f"{target} is in {variable.unit}, but {sources[0].name} is in {sources[0].unit}")
            else:
                member.sources[variable.valueReference] = places[0]
    return schedule
