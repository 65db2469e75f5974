"""Numbers as people type them."""

import math
import re
from collections.abc import Iterable

from fmu_components.core.errors import InputError, Location

LARGEST_READING = 1e20
"""Loggers mark a missing value with more than this."""
SMALLEST = 1e-60
"""Less counts as zero, so that no product or quotient leaves the range of floats."""
_CLEAR = r"^\D?(0@\d+|\d+@(\d\d?|\d{4,})|\d{4,}@\d+|\d+@\d+[eE][-+]?\d+)$"
CLEAR_COMMA, CLEAR_POINT = _CLEAR.replace("@", ","), _CLEAR.replace("@", r"\.")
"""Numbers whose mark cannot separate thousands."""
_CLEAR_COMMA, _CLEAR_POINT = re.compile(CLEAR_COMMA), re.compile(CLEAR_POINT)
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[-+]?\d{1,3}([.,' \u202f]\d{3})+([.,]\d+)?")


def parse_number(text: str, *, decimal_comma: bool = False) -> float:
    """A finite float, with a decimal point or comma. The less usual mark is refused if it could separate thousands."""
    plain = text.strip().replace("\u2212", "-")
    if (mark := "." if decimal_comma else ",") in plain and _AMBIGUOUS.fullmatch(plain):
        fraction = plain.replace(mark, "," if decimal_comma else ".")
        raise ValueError(f"'{text[:40]}' is ambiguous: write {plain.replace(mark, '')} or {fraction}")
    digits = plain.replace(",", ".").replace("D", "e").replace("d", "e")  # Fortran writes 1.0D+03
    if not _NUMBER.fullmatch(digits) or not math.isfinite(number := float(digits)):
        advice = "; write it without thousands separators" if _GROUPED.fullmatch(plain) else ""
        raise ValueError(f"'{text[:40]}' is not a number{advice}")
    return number


def number_at(
    text: str, where: Location, name: str = "", *, decimal_comma: bool = False, largest: float = LARGEST_READING
) -> float:
    """A number in a data file."""
    try:
        if abs(number := parse_number(text, decimal_comma=decimal_comma)) > largest:
            raise ValueError(f"{number:g} is no reading: the limit is {largest:g}")
    except ValueError as error:
        raise InputError(f"{name}: {error}" if name else str(error), where) from None
    return number if abs(number) >= SMALLEST else 0.0


def has_decimal_comma(cells: Iterable[str]) -> bool:
    """Whether some cell shows a decimal comma, and none a decimal point."""
    found = False
    for cell in cells:
        if "." in cell and _CLEAR_POINT.match(cell):
            return False
        found = found or bool(_CLEAR_COMMA.match(cell))
    return found
