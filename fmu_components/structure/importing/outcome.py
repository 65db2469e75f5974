"""What a reduction gives."""

from typing import NamedTuple

from fmu_components.structure.arrays import Array
from fmu_components.structure.body import ReducedBody


class Reduction(NamedTuple):
    body: ReducedBody
    size: str
    """Of the source, in words."""
    full_frequencies: Array
    """The lowest of the free full model with its rigid points, in Hz. Empty if the source was reduced already."""
    notes: list[str]
