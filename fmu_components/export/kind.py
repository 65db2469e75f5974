"""Which kind of FMU an export makes."""

from dataclasses import dataclass

CO_SIMULATION, MODEL_EXCHANGE = INTERFACES = ("co_simulation", "model_exchange")


@dataclass(frozen=True)
class FmuKind:
    fmi: int = 2
    """The major version."""
    interface: str = CO_SIMULATION
    sources: bool = False
    """Whether it holds C sources."""

    def __str__(self) -> str:
        interface = "co-simulation" if self.interface == CO_SIMULATION else "model exchange"
        return f"FMI {self.fmi}.0 {interface}"


DEFAULT_KIND = FmuKind()
