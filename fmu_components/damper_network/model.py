"""The network as a model of the slot `damper`."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from fmu_components.damper_network.component import DamperNetwork
from fmu_components.damper_network.prepare import prepare_network
from fmu_components.reading.schema import file_of
from fmu_components.reading.shipped import DAMPER
from fmu_components.vehicle.model import Count, Model, Settings, Stage


class NetworkSettings(Settings):
    file: Annotated[Path, file_of(DAMPER)] = Field(default="sedan_network", validate_default=True)


MODELS = [
    Model(
        slot="damper",
        name="network",
        stage=Stage.FORCES,
        count=Count.PER_DAMPER,
        component=DamperNetwork,
        in_lanes=(DamperNetwork,),
        settings=NetworkSettings,
        prepare=lambda settings, _: prepare_network(settings.file),
        page="damper.md#the-network",
    )
]
