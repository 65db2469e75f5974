"""Air springs: bellows of constant effective area A, in circuits that a levelling valve has filled.

With h the volume over the area at the design length, e the extension and p₀ the atmosphere's pressure:

    p = p₀ (gas / (h + e))ⁿ        force = (p - p₀) A        rate = n p A / (h + e)

So the rate follows the static load. At the start all bellows of a circuit have one pressure, at which their mean
extension is zero. After that the valve is closed, and air passes only between the bellows.
"""

from fmu_components.core.constants import ATMOSPHERE
from fmu_components.core.declaration import Output, Struct
from fmu_components.core.kernel import kernel
from fmu_components.multibody.connections import stroke
from fmu_components.multibody.model import Mechanism, MechanismData

_SETTLING_PRESSURE = 15e5
"""In Pa. Its rate only sets how fast the start converges."""
_LEAST_VOLUME = 0.1
"""Of that at the design length."""


class BellowsData(Struct):
    spring: int
    line: int
    area: float
    height: float
    exponent: float


class CircuitData(Struct):
    bellows: list[BellowsData]
    sharing_time: float


class AirSpring(Struct):
    pressure: float = Output(0.0, "Pa", "Pressure in the bellows, above the atmosphere's")
    gas: float
    """The volume that it would take at the atmosphere's pressure, over the area."""


@kernel
def _extension(m: MechanismData, d: Mechanism, line: int) -> float:
    pair = m.lines[line].ends.bodies
    return stroke(m.lines[line], d.lines[line], d.bodies[pair.a], d.bodies[pair.b])[0]


@kernel
def _length(data: BellowsData, extension: float) -> float:
    return max(data.height + extension, _LEAST_VOLUME * data.height)


@kernel
def gas_for(data: BellowsData, pressure: float, extension: float) -> float:
    return float(_length(data, extension) * (1.0 + pressure / ATMOSPHERE) ** (1.0 / data.exponent))


@kernel
def apply_air(circuits: list[CircuitData], springs: list[AirSpring], m: MechanismData, d: Mechanism) -> None:
    """Each line gets the force and rate of its present length."""
    for circuit in circuits:
        for data in circuit.bellows:
            spring, line, extension = springs[data.spring], d.lines[data.line], _extension(m, d, data.line)
            absolute = ATMOSPHERE * (spring.gas / _length(data, extension)) ** data.exponent
            spring.pressure = absolute - ATMOSPHERE
            line.stiffness = data.exponent * absolute * data.area / _length(data, extension)
            line.preload = spring.pressure * data.area + line.stiffness * extension


@kernel
def share_air(circuits: list[CircuitData], springs: list[AirSpring], dt: float) -> None:
    """At fixed lengths, a difference of pressure fades with the circuit's time constant."""
    for circuit in circuits:
        pressure = amount = 0.0
        for data in circuit.bellows:
            pressure += springs[data.spring].pressure / len(circuit.bellows)
            amount += springs[data.spring].gas * data.area / data.exponent / len(circuit.bellows)
        conductance = amount / (pressure + ATMOSPHERE) * dt / (dt + circuit.sharing_time)
        for data in circuit.bellows:
            springs[data.spring].gas += conductance * (pressure - springs[data.spring].pressure) / data.area


@kernel
def level(circuits: list[CircuitData], springs: list[AirSpring], m: MechanismData, d: Mechanism) -> None:
    """Between two steps towards equilibrium. A circuit takes the pressure that its load asks for.

    Its lines get a spring that holds their mean at the design length, and each one's offset from it where it is now.
    """
    for circuit in circuits:
        area = force = mean = 0.0
        for data in circuit.bellows:
            line, extension = d.lines[data.line], _extension(m, d, data.line)
            area, mean = area + data.area, mean + data.area * extension
            force += line.preload - line.stiffness * extension
        pressure = max(force / area, 0.0)
        for data in circuit.bellows:
            line, extension = d.lines[data.line], _extension(m, d, data.line)
            line.stiffness = _SETTLING_PRESSURE * data.area / circuit.bellows[0].height
            line.preload = pressure * data.area + line.stiffness * (extension - mean / area)
            springs[data.spring].gas = gas_for(data, pressure, extension)
