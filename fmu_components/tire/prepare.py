"""From a .tir file and a road to the tire FMU's data."""

from pathlib import Path

from fmu_components.core.component import Prepared
from fmu_components.core.vectors import Z_AXIS
from fmu_components.road.surface import Road
from fmu_components.tire.component import Tire, TireData
from fmu_components.tire.tir import read_tir


def prepare_tire(path: Path, road: Road) -> Prepared:
    """Unconnected, the tire stands at about its nominal load."""
    c, notes = read_tir(path)
    tire = Tire(pressure=c.INFLPRES)
    tire.hub.position = (c.Q_RE0 * c.UNLOADED_RADIUS - c.FNOMIN / c.VERTICAL_STIFFNESS) * Z_AXIS
    return Prepared(tire, TireData(coefficients=c, road=road), {"states": 2}, tuple(notes))


def tire_radius(prepared: Prepared) -> float:
    assert isinstance(prepared.data, TireData)
    return prepared.data.coefficients.UNLOADED_RADIUS
