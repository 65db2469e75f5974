"""The XML files of an SSP system, and the parameter values that they bind."""

import math
import re
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from urllib.parse import unquote

from lxml import etree

from fmu_components.core.errors import Code, InputError, Location
from fmu_components.reading.text import read_bytes
from fmu_components.reading.units import BASES, Unit
from orchestrator.master.fmi_units import comparable, is_understood, unit_named

MAX_BYTES = 50_000_000
MAX_TAGS = 500_000
Element = Any
_REALS = ("Real", "Float64", "Float32")
_INTEGERS = ("Integer", *(f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)))


def tag_of(element: Element) -> str:
    return str(element.tag.rpartition("}")[2])


class NamedUnit(NamedTuple):
    name: str
    unit: Unit


class Files:
    """Sources are paths from the file that names them. In an archive they must stay inside it."""

    def __init__(self, path: Path, archive: Path | None) -> None:
        self._path, self._archive = path, archive and archive.resolve()
        self._read: dict[Element, Path] = {}
        self._units: dict[Element, dict[str, Element]] = {}
        """For the root of each file, the `BaseUnit` of each name."""
        self._bytes = self._tags = 0

    def shown(self, file: Path) -> Path | str:
        inside = self._archive and file.resolve().is_relative_to(self._archive)
        return (
            f"{self._path}/{file.resolve().relative_to(self._archive).as_posix()}" if self._archive and inside else file
        )

    def place(self, element: Element) -> Location:
        return Location(self.shown(self._read[element.getroottree().getroot()]), element.sourceline)

    def error(self, cause: str, element: Element, code: Code = "invalid") -> InputError:
        shown = cause if len(cause) < 400 else f"{cause[:200]}...{cause[-100:]}"
        return InputError(shown, self.place(element), code=code, subject=element.get("name", tag_of(element)))

    def read(self, file: Path) -> Element:
        """The limits hold for all readings together."""
        content = read_bytes(file, MAX_BYTES, where := Location(self.shown(file)))
        self._bytes, self._tags = self._bytes + len(content), self._tags + content.count(b"<")
        if self._bytes > MAX_BYTES or self._tags > MAX_TAGS:
            limits = f"{MAX_BYTES / 1e6:g} MB or {MAX_TAGS:,} tags"
            raise InputError(f"with this file, the system's XML has more than the limit of {limits}", where)
        try:
            root = etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError as error:
            cause = f"not valid XML: {error.msg[:200]}"
            raise InputError(cause, where._replace(line=error.lineno), code="unreadable") from error
        if root.getroottree().docinfo.doctype:
            raise InputError("has a DOCTYPE, which SSP does not use; remove it", where)
        self._read[root] = file
        self._units[root] = {each.getparent().get("name"): each for each in root.iterfind(".//{*}Unit/{*}BaseUnit")}
        return root

    def source(self, element: Element, base: Path | None = None) -> Path:
        given = self.text(element, "source")
        if re.match(r"[A-Za-z][\w+.-]*:|[/\\]", given):
            raise self.error(f"the source '{given}' must be a relative path", element)
        file = (base or self._read[element.getroottree().getroot()].parent) / unquote(given).replace("\\", "/")
        try:
            if self._archive and not file.resolve().is_relative_to(base.resolve() if base else self._archive):
                raise self.error(f"the source '{given}' lies outside the archive", element)
            if file.is_file():
                return file
        except (OSError, ValueError):
            pass
        raise self.error(f"the source '{given}' is missing", element, code="unknown")

    def unit(self, owner: Element) -> NamedUnit | None:
        """That of a connector or a parameter, as its file defines it or else as its name says."""
        real = next((each for each in owner.iterfind("{*}*") if tag_of(each) in _REALS), None)
        if real is None or not (name := real.get("unit")):
            return None
        base = None
        if (each := self._units[real.getroottree().getroot()].get(name)) is not None:
            base = SimpleNamespace(**{key: self.number(each, key, 0.0) for key in (*BASES, "offset")})
            base.factor = self.number(each, "factor", 1.0)
        return NamedUnit(name, unit) if (unit := unit_named(name, base)) else None

    def text(self, element: Element, key: str) -> str:
        if (value := element.get(key)) is None:
            raise self.error(f"{tag_of(element)} needs the attribute '{key}'", element, code="missing")
        return str(value)

    def number(self, element: Element, key: str, default: float | None = None) -> float:
        if default is not None and element.get(key) is None:
            return default
        try:
            if math.isfinite(number := float(self.text(element, key))):
                return number
        except ValueError:
            pass
        raise self.error(f'{key}="{element.get(key)}" is not a finite number with a decimal point', element)


class Value(NamedTuple):
    elements: tuple[float | str, ...]
    """One, unless it is an array."""
    where: Location
    unit: NamedUnit | None = None
    factor: float = 1.0
    offset: float = 0.0
    """With `factor`, applied once the unit is converted."""
    is_item: bool = False
    """Whether it is the name of an enumeration's item."""


def _numbers(given: Element, files: Files) -> tuple[float, ...]:
    """Those of a list. Integers stay exact."""
    texts, is_integer = files.text(given, "value").split(), tag_of(given) in _INTEGERS
    try:
        numbers = [int(text) if is_integer and re.fullmatch(r"-?\d{1,20}", text) else float(text) for text in texts]
        if all(map(math.isfinite, numbers)):
            return tuple(numbers)
    except ValueError:
        pass
    raise files.error(f'value="{given.get("value")}" is not a finite number with a decimal point', given)


def _value(parameter: Element, files: Files) -> Value:
    given, where = parameter.find("{*}*"), files.place(parameter)
    kind = "" if given is None else tag_of(given)
    if kind in (*_REALS, *_INTEGERS):
        return Value(_numbers(given, files), where, files.unit(parameter))
    if kind not in ("Boolean", "String", "Enumeration"):
        raise files.error("a parameter must be a number, a Boolean, a String or an Enumeration", parameter)
    if kind == "Boolean":
        return Value(tuple(files.text(given, "value").split()), where)
    holders = given.findall("{*}Value") or [given]  # SSP 2.0's other way to write it, and the only one for an array
    return Value(tuple(files.text(each, "value") for each in holders), where, is_item=kind == "Enumeration")


def _content(element: Element, inline: str, files: Files, component: Path | None) -> Element:
    """`inline` is the path to the content if there is no source."""
    if element.get("source"):
        content = files.read(files.source(element, component if element.get("sourceBase") == "component" else None))
    elif (content := element.find(inline)) is None:
        raise files.error("needs either a source or its content", element)
    if tag_of(content) != (expected := inline.rpartition("}")[2]):
        raise files.error(f"the source '{element.get('source')}' holds no {expected}", element)
    return content


def _mapped(values: dict[str, Value], mapping: Element, files: Files) -> dict[str, Value]:
    found = {}
    for entry in mapping.iterfind("{*}MappingEntry"):
        if value := values.get(files.text(entry, "source")):
            for change in entry.iterfind("{*}*"):
                if change.tag.endswith("LinearTransformation"):
                    factor, offset = files.number(change, "factor", 1.0), files.number(change, "offset", 0.0)
                    value = value._replace(factor=factor, offset=offset)
                elif change.tag.endswith("Transformation"):
                    raise files.error("only a linear transformation is supported in a parameter mapping", change)
            suppressed = entry.get("suppressUnitConversion") in ("true", "1")
            found[files.text(entry, "target")] = value._replace(unit=None) if suppressed else value
    return found


def bound_values(element: Element, prefix: str, files: Files, component: Path | None) -> dict[str, Value]:
    """What the bindings of a system, or of a component unpacked at `component`, set. Names get `prefix`."""
    found: dict[str, Value] = {}
    for binding in element.iterfind("{*}ParameterBindings/{*}ParameterBinding"):
        parameters = _content(binding, "{*}ParameterValues/{*}ParameterSet", files, component)
        values = {
            binding.get("prefix", "") + files.text(parameter, "name"): _value(parameter, files)
            for parameter in parameters.iterfind("{*}Parameters/{*}Parameter")
        }
        for mapping in binding.iterfind("{*}ParameterMapping"):
            values = _mapped(values, _content(mapping, "{*}ParameterMapping", files, component), files)
        found |= {prefix + name: value for name, value in values.items()}
    return found


def rescaling(source: NamedUnit | None, target: NamedUnit | None, what: str, where: Location) -> tuple[float, float]:
    """The factor and offset from one unit to another. A value passes unchanged if either is not stated."""
    if not source or not target or (source.name == target.name and not is_understood(source.unit)):
        return 1.0, 0.0
    if not (units := comparable(source.unit, target.unit)):
        cause = f"{what[:200]} is in {target.name[:40]}, but its value is in {source.name[:40]}"
        undefined = [each.name[:40] for each in (source, target) if not is_understood(each.unit)]
        raise InputError(f"{cause}; '{undefined[0]}' is not defined under Units" if undefined else cause, where)
    given, taken = units
    return given.factor / taken.factor, (given.offset - taken.offset) / taken.factor
