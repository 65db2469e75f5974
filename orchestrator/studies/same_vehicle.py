"""A vehicle that case after case has is checked only once."""

import copy
from typing import Any

from fmu_components.reading.document import Mapping
from fmu_components.reading.layers import Layers, layers
from orchestrator.composition.memo import Made, Recent, fingerprint, noted
from orchestrator.scenario.schema import Vehicle, checked_vehicle

KEPT = 8


def _copied(own: Layers) -> dict[str, Any]:
    return {name: copy.copy(value) for name, value in vars(own).items()}


def _checked(document: Mapping) -> tuple[Vehicle, Layers]:
    """With the layers as that has left them, since it reads the axles' files and reports mistakes."""
    vehicle, after = checked_vehicle(document), Layers()
    vars(after).update(_copied(layers()))
    return vehicle, after


class SameVehicle:
    """Called in place of `checked_vehicle`. It gives the same object for the same document, files and parameters."""

    def __init__(self) -> None:
        self._known = Recent[Made[tuple[Vehicle, Layers]]](KEPT)

    def __call__(self, document: Mapping) -> Vehicle:
        key = fingerprint((document, layers()))
        made = self._known.get(key) if key else None
        if not (made and made.still_holds()):
            made = noted(lambda: _checked(document))
            self._known.put(key, made)
        vehicle, after = made.value
        vars(layers()).update(_copied(after))
        return vehicle
