"""Numbers as people type them."""

import math
import re

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def parse_number(text: str, *, decimal_comma: bool = False) -> float:
    """A finite float. A comma is a decimal comma, unless it could be a thousands separator and nothing says which."""
    plain = text.strip().replace("\u2212", "-")
    if not decimal_comma and _AMBIGUOUS.fullmatch(plain):
        raise ValueError(f"'{text}' is ambiguous: write {plain.replace(',', '')} or {plain.replace(',', '.')}")
    plain = plain.replace(",", ".").replace("D", "e").replace("d", "e")  # Fortran writes 1.0D+03
    if not _NUMBER.fullmatch(plain) or not math.isfinite(float(plain)):
        raise ValueError(f"'{text[:40]}' is not a number")
    return float(plain)
