"""jounce list."""

from fmu_components.chassis.vehicle import UNIT
from fmu_components.powertrain.description import POWERTRAIN
from fmu_components.reading import shipped
from fmu_components.reading.document import load
from fmu_components.reading.text import read_text
from fmu_components.tire.table_file import TABLE_TIRE
from orchestrator.cli.output import print_records
from orchestrator.cli.terminal import announce
from orchestrator.scenario.equipment import EQUIPMENT


def print_shipped(*, as_json: bool) -> None:
    rows = []
    for kind in (
        shipped.SCENARIO,
        shipped.STUDY,
        shipped.VEHICLE,
        UNIT,
        shipped.AXLE,
        EQUIPMENT,
        shipped.BODY,
        shipped.REDUCTION,
        shipped.DAMPER,
        POWERTRAIN,
        TABLE_TIRE,
    ):
        rows += [
            (kind.noun, name, str(load(path, kind).get("description", ""))) for name, path in kind.shipped().items()
        ]
    for kind in (shipped.TIRE, shipped.COMPONENT):
        for name, path in kind.shipped().items():
            if path.suffix != ".yaml":
                rows.append((kind.noun, name, read_text(path, 10**6).partition("\n")[0].strip('$ ."')))
    print_records(rows, ("Kind", "Name", "Description"), as_json=as_json)
    announce(f"note: the files are in {shipped.SHIPPED}")
