"""What a .tir file gives that has no effect, for a note."""

from collections.abc import Collection, Mapping

from fmu_components.reading.numbers import parse_number
from fmu_components.reading.teim_orbit import Entry
from fmu_components.tire.coefficients import DEFAULTS

_CHOICES = ("FITTYP", "PROPERTY_FILE_FORMAT", "USE_MODE", "TYRESIDE", "FE_METHOD")
_BOOKKEEPING = ("FILE_TYPE", "FILE_VERSION", "FILE_FORMAT", "USER_SUB_ID", "N_TIRE_STATES", "FUNCTION_NAME", "MESSAGES")
_MOST_IN_SECTION, _MOST_NAMES = 8, 60


def _is_neutral(key: str, entry: Entry) -> bool:
    """Whether it is the same as leaving the key out."""
    try:
        number = parse_number(entry.text)
    except ValueError:
        return entry.text.upper() in ("NO", "DEFAULT")
    is_factor = entry.section == "SCALING_COEFFICIENTS" and key != "LMUV"
    return number == DEFAULTS.get(key, 1.0 if is_factor else 0.0)


def unused_note(entries: Mapping[str, Entry], used: Collection[str], unused_tables: Collection[str]) -> list[str]:
    """A long section of which nothing is used goes by its own name."""
    read = {*used, *_CHOICES, *_BOOKKEEPING}
    read_sections = {entry.section for key, entry in entries.items() if key in read}
    by_section: dict[str, list[str]] = {}
    for key, entry in entries.items():
        if key not in read and not _is_neutral(key, entry):
            by_section.setdefault(entry.section, []).append(entry.key)
    names = []
    for section, keys in by_section.items():
        names += keys if section in read_sections or len(keys) <= _MOST_IN_SECTION else [f"[{section}]"]
    names += [f"[{section}]" for section in unused_tables]
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return [f"not used: {', '.join(name[:40] for name in names[:_MOST_NAMES])}{more}"] if names else []
