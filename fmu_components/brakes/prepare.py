"""Brakes for a vehicle's wheels. Calipers, discs, accumulators and pump are estimated in proportion to the gains."""

from collections.abc import Mapping

from fmu_components.brakes.component import Brakes
from fmu_components.brakes.variables import Channel, Circuit
from fmu_components.core.component import Prepared

_USUAL_CIRCUIT = 31e-5
"""The sum of the gains that the start values of a circuit suit."""


def prepare_brakes(gains: Mapping[str, float]) -> Prepared:
    """The corners come axle by axle, left before right. The two circuits are split diagonally."""
    channels, usual = [], Channel()
    for index, (name, gain) in enumerate(gains.items()):
        size, circuit = gain / usual.gain or 1.0, (index + index // 2) % 2
        sizes = {"compliance": size * usual.compliance, "heat_capacity": size * usual.heat_capacity}
        channels.append(Channel(name, gain=gain, circuit=circuit, **sizes))
    size, whole = 0.5 * sum(gains.values()) / _USUAL_CIRCUIT or 1.0, Circuit()
    circuits = [Circuit(name, capacity=size * whole.capacity, pump_flow=size * whole.pump_flow) for name in "ab"]
    return Prepared(Brakes(wheel=channels, circuit=circuits), size={"states": 4 + 4 * len(channels)})
