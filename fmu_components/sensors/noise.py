"""Noise as a function of a seed and a count, so that it has no state and does not depend on the step."""

from fmu_components.core.kernel import kernel

_MASK = 0xFFFFFFFF


@kernel
def _mixed(number: int) -> int:
    for _ in range(2):
        number = ((number ^ (number >> 16)) * 0x45D9F3B) & _MASK
    return number ^ (number >> 16)


@kernel
def noise(seed: float, stream: int, count: int) -> float:
    """Nearly normal with a variance of 1, and within ±3.5: the sum of the four bytes of a hash."""
    bits = _mixed(_mixed((16777619 * stream + _mixed(int(seed) & _MASK)) & _MASK) ^ (count & _MASK))
    return ((bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24) - 510) / 147.8
