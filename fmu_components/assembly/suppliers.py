"""Suppliers' FMUs inside an assembly: what suppliers.c must know of each. Its records mirror these, field by field.

Every text ends in a zero byte. A function is named by its symbol in the supplier's binary.
"""

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import external
from fmu_components.network.foreign import Group

CONFIGURING, INSTANTIATED, INITIALIZING = range(3)
"""The modes in which start values are set."""


class StartValue(Struct):
    """That of a scalar, or those of a whole array."""

    mode: int
    function: bytes
    reference: int
    count: int
    is_text: bool
    values: bytes
    """In the variable's own type, or one text after the other."""


class Call(Struct):
    function: bytes
    group: Group


class SupplierData(Struct):
    name: bytes
    folder: bytes
    """Below the resources, where it is unpacked."""
    identifier: bytes
    guid: bytes
    version: int
    initializes_once: bool
    tolerance: float
    """0 if it is not told one."""
    start_time: float
    log_categories: list[bytes]
    start_values: list[StartValue]
    inputs: list[Call]
    outputs: list[Call]
    parameters: list[Call]
    """One for each that the assembly offers. The member's state is their values."""
    parameter_starts: list[float]


@external
def exchange_with_supplier(
    suppliers: int,
    number: int,
    stage: int,
    parameters: list[float],
    inputs: list[float],
    time: float,
    step: float,
    substeps: int,
) -> int:
    """All of an exchange but the getting. Returns 0, or an FMI status above a warning."""
    return 0


@external
def read_supplier(suppliers: int, number: int, bus: list[float], first: int) -> int:
    """Gets its outputs into the bus."""
    return 0
