"""What every flexible body shows of a mode."""

from fmu_components.core.declaration import Derivative, State, Struct


class ModalState(Struct):
    amplitude: float = State(0.0, "m", "Modal coordinate, scaled to a modal mass of 1 kg")
    rate: float = State(0.0, "m/s", "Rate of the modal coordinate")
    amplitude_rate: float = Derivative("amplitude", "m/s")
    acceleration: float = Derivative("rate", "m/s2")
