"""The records and numbers of foreign.h, which calls an FMU of any version of FMI."""

from fmu_components.core.declaration import Struct

NUMERIC_TYPES = (
    *("Real", "Integer", "Boolean", "Float32", "Int8", "UInt8"),
    *("Int16", "UInt16", "UInt32", "Int64", "UInt64"),
)
"""Real stands for Float64 too, and Integer for Int32. An enumeration is the integer that carries it."""
RETURNED_EARLY = 20
"""A status: the FMU keeps returning before the end of its step."""


class Group(Struct):
    """Variables of one type, which one call sets or gets. It begins as `ForeignGroup` does."""

    version: int
    type: int
    """Its index in `NUMERIC_TYPES`."""
    is_negated: bool
    reference_count: int
    value_count: int
    """An array has one value reference, and a value for each element."""
    is_fixed: bool
    """Whether they are parameters that can be set only until initialization ends."""
    references: bytes
    """Of 32 bits each."""
