"""YAML documents that remember where each value was written, with `extends`.

Every scalar stays text until a schema gives it a type, so `1e-3`, `off` and `08` mean what they seem to.
"""

from pathlib import Path
from typing import Any

import yaml

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.shipped import FileKind
from fmu_components.reading.text import read_text

FORMAT_VERSION = 1
MAX_BYTES = 2_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 30
_CHOICES = ("model", "fmu", "python")
"""The keys by which a section chooses what it describes."""
_EXACT = ("parameters", "connect", "units")
"""The sections whose keys are an FMU's variables, among which `k` and `K` may be two."""


_OF_TABLES = {"gain", "offset", "interpolation"}


class Text(str):
    where: Location | None = None


class Mapping(dict[str, Any]):
    """Keys are matched without regard to case."""

    def __init__(self, where: Location | None) -> None:
        super().__init__()
        self.where = where
        self.places: dict[str, Location | None] = {}

    def put(self, key: str, value: Any, where: Location | None) -> None:
        self[key], self.places[key] = value, where

    def spelling(self, key: str) -> str:
        """How this mapping spells `key`."""
        return key if key in self else next((own for own in self if own.lower() == key.lower()), key)


def text_at(value: str, where: Location | None) -> Text:
    text = Text(value)
    text.where = where
    return text


class _Reader:
    """Builds a document from the parser's events, which lets it stop early at the limits."""

    def __init__(self, content: str, source: Path | str) -> None:
        self.events = yaml.parse(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self.source = source
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.count = 0

    def place(self, mark: Any) -> Location:
        return Location(self.source, mark.line + 1 if mark and isinstance(self.source, Path) else None)

    def document(self) -> Any:
        values: list[Any] = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (value := self.value(event, 0)) is not None:
                if values:
                    raise InputError("a second YAML document starts here", self.place(event.start_mark))
                values.append(value)
        return values[0] if values else None

    def value(self, event: Any, depth: int, exact: bool = False) -> Any:
        where, before = self.place(event.start_mark), self.count
        value: Any
        if depth > MAX_DEPTH:
            raise InputError(f"nested deeper than the limit of {MAX_DEPTH} levels", where)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(f"the anchor '{event.anchor}' is not defined above", where)
            value, size = self.anchors[event.anchor]
            self.count += size
        elif isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in ("", "~", "null") else text_at(event.value, where)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
                value.append(self.value(item, depth + 1))
        else:
            value = self.mapping(where, depth, exact)
        self.count += 1
        if self.count > MAX_VALUES:
            raise InputError(f"has more than the limit of {MAX_VALUES} values", where)
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self.anchors[event.anchor] = value, self.count - before
        return value

    def mapping(self, where: Location, depth: int, exact: bool) -> Mapping:
        mapping, seen = Mapping(where), dict[str, Location]()
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key, place = self.value(event, depth + 1), self.place(event.start_mark)
            if not isinstance(key, str):
                raise InputError("a key must be plain text", place)
            name = key if exact else key.lower()
            if name in seen:
                raise InputError(f"'{key}' is given twice; it is also at {seen[name]}", place)
            seen[name] = place
            mapping.put(str(key), self.value(next(self.events), depth + 1, key.lower() in _EXACT), place)
        base = mapping.pop("<<", None)
        return merged(base, mapping) if isinstance(base, Mapping) else mapping


def parse(content: str, source: Path | str) -> Any:
    reader = _Reader(content, source)
    try:
        return reader.document()
    except yaml.MarkedYAMLError as error:
        lines = content.split("\n")
        line = lines[min(error.problem_mark.line, len(lines) - 1)] if error.problem_mark else ""
        cause = "indent with spaces, not tabs" if line.lstrip(" ").startswith("\t") else error.problem
        if error.context_mark and error.problem_mark and error.context_mark.line != error.problem_mark.line:
            cause = f"{cause} ({error.context} from line {error.context_mark.line + 1})"
        raise InputError(f"not valid YAML: {cause}", reader.place(error.problem_mark)) from error
    except yaml.YAMLError as error:
        raise InputError(f"not valid YAML: {str(error).splitlines()[0]}", Location(source)) from error


def _choice(section: Mapping) -> tuple[str, str] | None:
    for key in _CHOICES:
        if isinstance(value := section.get(section.spelling(key)), str):
            return key, value.lower() if key == "model" else ""
    return None


def _adjusts(section: Any) -> bool:
    """Whether it only changes a table that is given elsewhere."""
    return isinstance(section, Mapping) and {key.lower() for key in section} <= _OF_TABLES and bool(section)


def merged(base: Mapping, override: Mapping, section: str = "") -> Mapping:
    """Mappings merge key by key, and anything else is replaced.

    So is a section that names another `model`, or goes over to or from an `fmu` or a `python` file, and a table that
    goes over to or from a file. The body's models share their keys, so they merge.
    """
    exact = section in _EXACT
    new, old_choice = _choice(override), _choice(base)
    shares_keys = section == "body" and new and old_choice and new[0] == old_choice[0] == "model"
    if new and new != old_choice and (old_choice or new[0] != "model") and not exact and not shares_keys:
        return override
    result = Mapping(override.where)
    if any(
        {key.lower() for key in one} >= {"file", "column"} and other.spelling("values") in other
        for one, other in ((base, override), (override, base))
    ):
        return override
    for key, value in base.items():
        result.put(key, value, base.places[key])
    for own_key, value in override.items():
        key = own_key if exact else result.spelling(own_key)
        old = result.get(key)
        if section == "components" and isinstance(old, str) and isinstance(value, Mapping):  # short for its model
            old = Mapping(result.places[key])
            old.put("model", result[key], old.where)
        if _adjusts(value) and isinstance(old, list | str):
            old = Mapping(result.places[key])
            old.put("values", result[key], old.where)
        both = isinstance(old, Mapping) and isinstance(value, Mapping) and value.spelling("extends") not in value
        if both:
            value = merged(old, value, key.lower())  # type: ignore[arg-type]
        result.put(key, value, override.places[own_key])
    return result


def load(path: Path, kind: FileKind, chain: tuple[Path, ...] = ()) -> Mapping:
    """A file with all that it extends merged in."""
    if path.resolve() in chain or len(chain) > MAX_DEPTH:
        raise InputError("`extends` leads back to this file, or is nested too deeply", Location(path))
    document = parse(read_text(path, MAX_BYTES), path)
    if not isinstance(document, Mapping):
        raise InputError(f"is not a {kind.noun} file: expected lines of `key: value`", Location(path))
    return extended(document, kind, (*chain, path.resolve()))


def extended(document: Mapping, kind: FileKind, chain: tuple[Path, ...] = ()) -> Mapping:
    """`document` on top of the file that its `extends` names."""
    own = merged(document, Mapping(document.where))
    version_key, key = own.spelling("format_version"), own.spelling("extends")
    if (version := own.pop(version_key, str(FORMAT_VERSION))) != str(FORMAT_VERSION):
        cause = f"format_version is {version}, and this Jounce reads {FORMAT_VERSION}"
        raise InputError(cause, own.places[version_key])
    for name in map(own.spelling, kind.includes):
        if isinstance(own.get(name), str):
            section = Mapping(own.places[name])
            section.put("extends", own[name], own.places[name])
            own[name] = section
    if key not in own:
        return own
    if not isinstance(reference := own.pop(key), str):
        raise InputError(f"`extends` takes the name or path of one {kind.noun}", own.places[key])
    return merged(load(kind.find(reference, own.places[key]), kind, chain), own)
