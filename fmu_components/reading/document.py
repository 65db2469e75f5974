"""YAML documents that remember where each value was written, with `extends`.

Every scalar stays text until a schema gives it a type, so `1e-3`, `off` and `08` mean what they seem to.
"""

import json
import os
import re
from collections import abc
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache, reduce
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from fmu_components.core.errors import InputError, Location
from fmu_components.reading.layers import DictionaryName, layers
from fmu_components.reading.shipped import GIVEN_BY_PROPERTY_FILE, FileKind
from fmu_components.reading.text import read_text

FORMAT_VERSION = 1
MAX_BYTES = 2_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 30
MAX_TEXT = 10_000
"""Characters in one key or value. An alias counts towards each limit as if it were written out."""
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
"""What a terminal would obey, or XML cannot hold."""
_TAGS = (None, *(f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "seq", "map")))
_CHOICES = ("model", "fmu", "python")
"""The keys by which a section chooses what it describes."""
_EXACT = ("parameters", "connect", "units")
"""The sections whose keys are an FMU's variables, among which `k` and `K` may be two."""
_ALIKE = ("body",)
"""The sections whose models all take the same keys, which therefore outlast a change of model."""
_OF_TABLES = {"gain", "offset", "interpolation"}

Reference = str | os.PathLike[str] | abc.Mapping[str, Any]
"""The name of a shipped file, a path, or what such a file would hold."""
Origin = Path | abc.Mapping[str, Any]
"""The same, once it is found."""


class Text(str):
    where: Location | None = None


class Replaced(NamedTuple):
    key: str
    value: Any
    by: Location | None


class Mapping(dict[str, Any]):
    """Keys are matched without regard to case."""

    def __init__(self, where: Location | None, entries: abc.Mapping[str, Any] | None = None) -> None:
        super().__init__(entries or {})
        self.where = where
        self.places: dict[str, Location | None] = dict.fromkeys(self, where)
        self.replaced: tuple[Replaced, ...] = ()
        """The values that it has inherited and no longer holds."""
        self.blank: frozenset[str] = frozenset()
        """The keys after which nothing is written, not even `null`."""
        self.added_beside: tuple[str, Mapping] | None = None
        """Its own key and the inherited section, if that lacked the key."""

    @property
    def hint(self) -> str:
        """The end of a message about what it lacks, if its name is close to an inherited one."""
        name, inherited = self.added_beside or ("", {})
        nearest = get_close_matches(name, inherited, n=1, cutoff=0.75)
        return f"; '{name}' is new here, did you mean '{nearest[0]}'?" if nearest else ""

    def put(self, key: str, value: Any, where: Location | None) -> None:
        self[key], self.places[key] = value, where

    def spelling(self, key: str) -> str:
        """How this mapping spells `key`."""
        return key if key in self else next((own for own in self if own.lower() == key.lower()), key)


def section_under(owner: object, key: str) -> Mapping:
    """An empty one if there is none, or something else."""
    section = owner.get(owner.spelling(key)) if isinstance(owner, Mapping) else None
    return section if isinstance(section, Mapping) else Mapping(None)


def sections_in(value: Any) -> Iterator[Mapping]:
    """At any depth, with `value` itself."""
    if isinstance(value, Mapping):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from sections_in(item)


def text_at(value: str, where: Location | None) -> Text:
    text = Text(value)
    text.where = where
    return text


class _Anchor(NamedTuple):
    value: Any
    values: int
    characters: int
    levels: int


class _Reader:
    """Builds a document from the parser's events, which lets it stop early at the limits."""

    def __init__(self, content: str, source: Path | str) -> None:
        self.events = yaml.parse(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self.source = source
        self.anchors: dict[str, _Anchor] = {}
        self.values = self.characters = self.deepest = 0

    def place(self, mark: Any) -> Location:
        return Location(self.source, mark.line + 1 if mark and isinstance(self.source, Path) else None)

    def document(self, key: str) -> Any:
        values: list[Any] = []
        for event in self.events:
            if isinstance(event, yaml.NodeEvent) and (value := self.value(event, 0, key)) is not None:
                if values:
                    raise InputError("a second YAML document starts here", self.place(event.start_mark))
                values.append(value)
        return values[0] if values else None

    def count(self, values: int, characters: int, depth: int, where: Location) -> None:
        self.values += values
        self.characters += characters
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise InputError(f"nested deeper than the limit of {MAX_DEPTH} levels", where)
        if self.values > MAX_VALUES:
            raise InputError(f"has more than the limit of {MAX_VALUES} values", where)
        if self.characters > MAX_BYTES:
            raise InputError(f"with its aliases it is larger than the limit of {MAX_BYTES / 1e6:g} MB", where)

    def value(self, event: Any, depth: int, key: str = "") -> Any:
        """The one under `key`."""
        where = self.place(event.start_mark).of_key(key)
        if isinstance(event, yaml.AliasEvent):
            if not (anchor := self.anchors.get(str(event.anchor))):
                hint = "put quotes around text that begins with *"
                raise InputError(f"the anchor '{event.anchor}' is not defined above; {hint}", where)
            self.count(anchor.values, anchor.characters, depth + anchor.levels, where)
            return anchor.value
        if not event.anchor:
            return self.written(event, depth, key, where)
        values, characters, deepest, self.deepest = self.values, self.characters, self.deepest, depth
        value = self.written(event, depth, key, where)
        size = self.values - values, self.characters - characters, self.deepest - depth
        self.anchors[event.anchor], self.deepest = _Anchor(value, *size), max(deepest, self.deepest)
        return value

    def written(self, event: Any, depth: int, key: str, where: Location) -> Any:
        if event.tag not in _TAGS:
            tag = event.tag.replace("tag:yaml.org,2002:", "!!")[:60]
            hint = "use `extends` to bring in a file, and quotes for text that begins with !"
            raise InputError(f"the YAML tag {tag!r} is not supported; {hint}", where)
        if isinstance(event, yaml.ScalarEvent):
            self.count(1, len(event.value), depth, where)
            return _scalar(event, where)
        self.count(1, 0, depth, where)
        if isinstance(event, yaml.MappingStartEvent):
            return self.mapping(where, depth, depth > 0 and key.lower() in _EXACT)
        items = []
        while not isinstance(item := next(self.events), yaml.SequenceEndEvent):
            items.append(self.value(item, depth + 1, key))
        return items

    def mapping(self, where: Location, depth: int, exact: bool) -> Mapping:
        mapping, seen = Mapping(where), dict[str, Location]()
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            key, place = self.value(event, depth + 1), self.place(event.start_mark)
            if not isinstance(key, str):
                raise InputError("a key must be plain text", place)
            name, place = key if exact else key.lower(), place.of_key(str(key))
            if name in seen:
                raise InputError(f"'{key}' is given twice; it is also at {seen[name]}", place)
            seen[name] = place
            start = next(self.events)
            mapping.put(str(key), self.value(start, depth + 1, str(key)), place)
            if mapping[key] is None and getattr(start, "value", None) == "" and name != "description":
                mapping.blank |= {key}
        return _over_merge_key(mapping, _EXACT[0] if exact else "") if "<<" in mapping else mapping


def _scalar(event: Any, where: Location) -> Text | None:
    if len(event.value) > MAX_TEXT:
        raise InputError(f"this text is longer than the limit of {MAX_TEXT} characters", where)
    if event.style == '"' and (control := _CONTROL.search(event.value)):
        hint = "in double quotes a backslash begins an escape, so use single ones"
        raise InputError(f"this text holds the control character {control[0]!r}; {hint}", where)
    return None if event.value in ("", "~", "null") and not (event.style or event.tag) else text_at(event.value, where)


def _over_merge_key(mapping: Mapping, section: str) -> Mapping:
    """Its own keys hold over those that `<<` brings, and of several sections the first holds."""
    bases = given if isinstance(given := mapping.pop("<<"), list) else [given]
    if len(bases) > MAX_DEPTH or not all(isinstance(base, Mapping) for base in bases):
        raise InputError(f"`<<` takes a section, or a list of up to {MAX_DEPTH} sections", mapping.places["<<"])
    return reduce(lambda base, own: merged(base, own, section), [*reversed(bases), mapping])


def parse(content: str, source: Path | str, key: str = "") -> Any:
    """`key` is that of which the content is the value."""
    if control := _CONTROL.search(content := content.replace("\r\n", "\n")):
        line_number = content.count("\n", 0, control.start()) + 1 if isinstance(source, Path) else None
        raise InputError(f"holds the control character {control[0]!r}", Location(source, line_number))
    reader = _Reader(content, source)
    try:
        return reader.document(key)
    except yaml.MarkedYAMLError as error:
        lines = content.split("\n")
        line = lines[min(error.problem_mark.line, len(lines) - 1)] if error.problem_mark else ""
        cause = "indent with spaces, not tabs" if line.lstrip(" ").startswith("\t") else error.problem
        cause = "remove the ``` lines around it" if line.startswith("```") else cause
        if error.context_mark and error.problem_mark and error.context_mark.line != error.problem_mark.line:
            cause = f"{cause} ({error.context} from line {error.context_mark.line + 1})"
        raise InputError(f"not valid YAML: {cause}", reader.place(error.problem_mark), code="unreadable") from error


def _choice(section: Mapping) -> tuple[str, str] | None:
    for key in _CHOICES:
        if isinstance(value := section.get(section.spelling(key)), str):
            return key, value.lower() if key == "model" else ""
    return None


def _adjusts(section: Any) -> bool:
    """Whether it only changes a table that is given elsewhere."""
    return isinstance(section, Mapping) and {key.lower() for key in section} <= _OF_TABLES and bool(section)


def _displaced(override: Mapping) -> tuple[str, ...]:
    """The inherited keys of a spring or bushing that give way to its property file, or to how that is installed."""
    file = override.get(override.spelling("file"))
    keys = GIVEN_BY_PROPERTY_FILE.get(Path(file).suffix.lower(), ()) if isinstance(file, str) else ()
    return (*keys, "preload") if override.get(override.spelling("installed_length")) else keys


def _chooses_another(base: Mapping, override: Mapping, section: str) -> bool:
    """Whether it names another `model`, or goes over to or from an `fmu` or a `python` file."""
    old, new = _choice(base), _choice(override)
    if section in _EXACT or new is None or new == old:
        return False
    if new[0] != "model":
        return True
    if old is None:
        return False
    return old[0] != "model" or section not in _ALIKE


def _is_file_against_values(one: Mapping, other: Mapping) -> bool:
    """Whether one table is a column of a file, and the other is written out."""
    return {"file", "column"} <= {key.lower() for key in one} and other.spelling("values") in other


def _written_out(inherited: Any, where: Location | None, new: Any, section: str) -> Any:
    """An inherited value as the section that it is short for, if the new value is to change that section."""
    if section == "components" and isinstance(inherited, str) and isinstance(new, Mapping):
        return Mapping(where, {"model": inherited})
    if _adjusts(new) and isinstance(inherited, list | str):
        return Mapping(where, {"values": inherited})
    return inherited


def _inherited(base: Mapping, override: Mapping) -> Mapping:
    """A copy of `base`, without the keys that `override` displaces."""
    result, displaced = Mapping(override.where), _displaced(override)
    result.blank = base.blank | override.blank
    result.replaced = base.replaced + override.replaced
    result.added_beside = base.added_beside
    for key, value in base.items():
        if key.lower() in displaced:
            result.replaced += (Replaced(key, value, override.where),)
        else:
            result.put(key, value, base.places[key])
    return result


def merged(base: Mapping, override: Mapping, section: str = "") -> Mapping:
    """Mappings merge key by key, and anything else is replaced.

    So is a section that chooses another model, and a table that goes over to or from a file.
    """
    if _chooses_another(base, override, section):
        return override
    if _is_file_against_values(base, override) or _is_file_against_values(override, base):
        return override
    result, replaced = _inherited(base, override), []
    spellings = {key.lower(): key for key in reversed(base)}
    for own_key, value in override.items():
        key, where = own_key, override.places[own_key]
        if section not in _EXACT and own_key not in result:
            key = spellings.setdefault(own_key.lower(), own_key)
        old = _written_out(result.get(key), result.places.get(key), value, section)
        if old and value is None and own_key in override.blank:
            hint = "indent the lines that belong under it, or write `null` to drop what it inherits"
            raise InputError(f"'{own_key}' has nothing after it; {hint}", where)
        new = value
        if isinstance(old, Mapping) and isinstance(value, Mapping) and value.spelling("extends") not in value:
            new = merged(old, value, key.lower())
        if new is value and key in result:
            replaced.append(Replaced(key, old, where))
        if isinstance(value, Mapping) and key not in base:
            value.added_beside = key, base
        result.put(key, new, where)
    result.replaced += tuple(replaced)
    return result


def _plain(value: Any) -> Any:
    if isinstance(value, abc.Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def as_json(value: Any, where: Location) -> str:
    """Python's and NumPy's values as text that `parse` reads."""
    try:
        return json.dumps(value, default=_plain, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"is not made of numbers, text, lists and dictionaries: {error}", where) from error


def with_full_paths(value: Any, key: str = "") -> Any:
    """As plain data that names the same files from anywhere."""
    if isinstance(value, dict):
        return {name: with_full_paths(item, name.lower()) for name, item in value.items()}
    if key in ("file", "fmu", "python") and (where := getattr(value, "where", None)):
        return str(path.resolve()) if (path := Path(where.source).parent / value).is_file() else value
    return value


def find_origin(reference: Reference, kind: FileKind) -> Origin:
    if isinstance(reference, abc.Mapping):
        return reference
    if not isinstance(reference, str | os.PathLike):
        raise InputError(f"a {kind.noun} is a name, a path or a dictionary, not {type(reference).__name__}")
    return kind.find(os.fspath(reference))


def name_of(origin: Origin, kind: FileKind) -> str:
    return origin.stem if isinstance(origin, Path) else kind.noun


def location_of(origin: Origin, kind: FileKind) -> Location:
    """Paths in a dictionary count from the current folder, since its location is no file."""
    return Location(origin if isinstance(origin, Path) else DictionaryName(f"the {kind.noun} dictionary"))


def content_of(origin: Origin, kind: FileKind) -> str:
    return read_text(origin, MAX_BYTES) if isinstance(origin, Path) else as_json(origin, location_of(origin, kind))


_parse_once = lru_cache(maxsize=64)(parse)
_MOST_KEPT = 30_000
"""Characters of a file that is parsed only once, since case after case reads it."""


def _deep_copy(value: Any) -> Any:
    if isinstance(value, list):
        return [_deep_copy(item) for item in value]
    if not isinstance(value, Mapping):
        return value
    copy = Mapping(value.where)
    vars(copy).update(vars(value), places=dict(value.places))
    copy.update({key: _deep_copy(item) for key, item in value.items()})
    return copy


def load(origin: Origin, kind: FileKind, chain: tuple[Path, ...] = ()) -> Mapping:
    """A file or dictionary with all that it extends merged in."""
    content, where = content_of(origin, kind), location_of(origin, kind)
    layers().add(where.source, content)
    is_kept = isinstance(origin, Path) and len(content) <= _MOST_KEPT
    document = _deep_copy(_parse_once(content, origin)) if is_kept else parse(content, where.source)
    if not isinstance(document, Mapping):
        raise InputError(f"is not a {kind.noun} file: expected lines of `key: value`", where, code="unreadable")
    if document.spelling("extends") not in document:
        layers().bases.add(where.source)
    return extended(document, kind, (*chain, origin.resolve()) if isinstance(origin, Path) else chain)


def extended(document: Mapping, kind: FileKind, chain: tuple[Path, ...] = ()) -> Mapping:
    """`document` on top of the file that its `extends` names."""
    own = merged(document, Mapping(document.where))
    version_key, key = own.spelling("format_version"), own.spelling("extends")
    if (version := own.pop(version_key, str(FORMAT_VERSION))) != str(FORMAT_VERSION):
        cause = f"format_version is {version}, and this Jounce reads {FORMAT_VERSION}"
        raise InputError(cause, own.places[version_key])
    for name in map(own.spelling, kind.includes):
        if isinstance(own.get(name), str):
            own[name] = Mapping(own.places[name], {"extends": own[name]})
    if key not in own:
        return own
    if not isinstance(reference := own.pop(key), str):
        raise InputError(f"`extends` takes the name or path of one {kind.noun}", own.places[key])
    if (path := kind.find(reference, where := own.places[key])).resolve() in chain:
        circle = " > ".join(each.name for each in (*chain[chain.index(path.resolve()) :], path))
        raise InputError(f"`extends` leads back to this file: {circle}", where)
    if len(chain) >= MAX_DEPTH:
        raise InputError(f"`extends` leads through more than the limit of {MAX_DEPTH} files", where)
    return merged(load(path, kind, chain), own)
