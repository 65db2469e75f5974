"""What a kind of export cannot hold. It is refused before anything is compiled, with the way out."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from fmu_components.export.kind import MODEL_EXCHANGE, FmuKind
from fmu_components.export.platforms import Platform
from fmu_components.reading.options import option
from orchestrator.composition.components import PreparedInstance
from orchestrator.composition.fmus import is_native, refuse_python_as
from orchestrator.exporting.continuous import refuse_stepped_plant
from orchestrator.exporting.cutting import named_in
from orchestrator.master.fmu import Fmu
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.slots import OwnSlot


def _leave_out(part: PreparedInstance) -> str:
    return f"leave it out with {option('without', value=part.prefix + part.kind)}"


@dataclass(frozen=True)
class Request:
    """What is to be made of a scenario."""

    scenario: Scenario
    kind: FmuKind
    platforms: list[Platform]
    without: list[str]
    is_one_fmu: bool

    def refuse(self, parts: list[PreparedInstance]) -> None:
        if self.kind.interface == MODEL_EXCHANGE:
            refuse_stepped_plant(parts, self.scenario, self.without)
            return
        gone = named_in([part.name for part in parts], self.without)
        kept = [part for part in parts if part.name not in gone]
        suppliers = set()
        for part in kept:
            if isinstance(part.source, Path) and isinstance(part.slot, OwnSlot):
                if (part.source, part.slot.interface) not in suppliers:
                    self._refuse_supplier(part, part.source, part.slot)
                suppliers.add((part.source, part.slot.interface))
            elif self.is_one_fmu and not is_native(part, self.scenario):
                cause = f"one FMU can hold no component that runs Python, as {part.name} does"
                raise part.slot.error(f"{cause}; make it a compiled one, {_leave_out(part)}, or export an .ssp")
        refuse_python_as(self.kind, kept, self.scenario)

    def _refuse_supplier(self, part: PreparedInstance, file: Path, slot: OwnSlot) -> None:
        if self.is_one_fmu and self.kind.sources:
            cause = f"a C source FMU can hold no other FMU, as {part.name} is"
            raise slot.error(f"{cause}; {_leave_out(part)} and wire it on the target, or drop {option('sources')}")
        with tempfile.TemporaryDirectory(prefix="jounce-", ignore_cleanup_errors=True) as folder:
            fmu = Fmu(file, Path(folder) / "fmu")
            offered = fmu.description
            is_exchange = not offered.coSimulation or (slot.interface == MODEL_EXCHANGE and offered.modelExchange)
            if self.is_one_fmu and is_exchange:
                cause = f"one FMU can hold no FMU for model exchange, as {part.name} is"
                raise slot.error(f"{cause}; use one for co-simulation, {_leave_out(part)}, or export an .ssp")
            if (fmu.folder / "sources").is_dir():
                return  # they may give the missing binaries
            interface = offered.modelExchange if is_exchange else offered.coSimulation
            for platform in self.platforms:
                if missing := fmu.missing_binary(interface.modelIdentifier, platform):
                    raise slot.error(f"{missing}. Name those with {option('platforms')}, or {_leave_out(part)}", "fmu")
