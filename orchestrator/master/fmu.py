"""An .fmu file, unpacked and described."""

import io
import math
import re
import zipfile
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import fmpy
from lxml import etree

from fmu_components.core.constants import GRAVITY
from fmu_components.core.errors import InputError, Location
from fmu_components.export.description import TOOL
from fmu_components.export.platforms import Platform
from fmu_components.reading.archive import unpack_archive
from fmu_components.reading.units import BASES, Unit, parse_unit
from orchestrator.master.plan import Pin


@dataclass(frozen=True, eq=False)
class Terminal:
    """A variable of an instance."""

    instance: str
    variable: str
    causality: str
    pin: Pin
    unit_name: str = ""
    unit: Unit | None = None
    """None if the FMU states none."""
    description: str = ""
    start: str | None = None
    minimum: float = float("-inf")
    maximum: float = float("inf")
    mark: str = ""
    """`Optional` for an input that may stay unconnected, `Unrecorded` for an output."""
    is_tunable: bool = False

    @property
    def name(self) -> str:
        return f"{self.instance}.{self.variable}"

    def in_si(self, value: float) -> float:
        return value * self.unit.factor + self.unit.offset if self.unit else value

    @property
    def si_limits(self) -> list[float]:
        """The lower first."""
        return sorted(map(self.in_si, (self.minimum, self.maximum)))


def unit_named(name: str, base: Any = None) -> Unit | None:
    """From a unit's name and its `BaseUnit`, if it has one. A unit that is not understood matches only itself."""
    if name.strip() in ("", "-"):
        return None
    try:
        named = Unit({"m": 1, "s": -2}, GRAVITY) if name == "g" else parse_unit(name)
    except ValueError:
        named = None
    exponents = {key: int(getattr(base, key)) for key in BASES if int(getattr(base, key, 0))}
    if not exponents and float(getattr(base, "factor", 1.0)) == 1.0:
        return named or Unit({name: 1})
    if named and named.exponents | {"rad": 0} == exponents | {"rad": 0}:
        exponents = named.exponents  # many tools leave out the angle, which tells rad/s from Hz
    if not 0.0 < abs(float(base.factor)) < math.inf:
        return Unit({name: 1})
    return Unit(exponents, float(base.factor), float(base.offset))


@lru_cache(maxsize=24)
def _read_description(content: bytes) -> Any:
    """Run after run in one process has the same descriptions, and FMPy is slow to read them."""
    with io.BytesIO() as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("modelDescription.xml", content)
        return fmpy.read_model_description(file, validate=False)


class Fmu:
    def __init__(self, path: Path, folder: Path) -> None:
        self.path, self.where = path, Location(path)
        self.folder = unpack_archive(path, folder)
        self._marks: dict[str, str] = {}
        self.description = self._describe()
        self.is_ours = self.description.generationTool == TOOL

    def _describe(self) -> Any:
        """Not held to the schema, which many working FMUs miss."""
        if not (file := self.folder / "modelDescription.xml").is_file():
            raise InputError("is not an FMU: it has no modelDescription.xml at its top", self.where)
        try:
            root = etree.fromstring(content := file.read_bytes(), etree.XMLParser(resolve_entities=False))
            if (version := root.get("fmiVersion")) != "2.0":
                raise InputError(f"is for FMI {version}, and Jounce runs FMI 2.0", self.where)
            for mark in root.xpath("ModelVariables/ScalarVariable/Annotations/Tool[@name=$tool]/*", tool=TOOL):
                self._marks[mark.getparent().getparent().getparent().get("name")] = mark.tag
            description = _read_description(content)
            interface = description.coSimulation or description.modelExchange
            if not interface or not re.fullmatch(r"[\w .-]+", interface.modelIdentifier or "") or not description.guid:
                raise ValueError("it needs a guid, and CoSimulation or ModelExchange with a plain modelIdentifier")
        except InputError:
            raise
        except Exception as error:  # FMPy fails in many ways on a broken description
            raise InputError(f"is corrupt: modelDescription.xml cannot be read: {error}", self.where) from error
        return description

    def missing_binary(self, identifier: str, platform: Platform) -> str | None:
        """The cause, if there is no binary for this platform."""
        folder, suffix = platform.folder, platform.suffix
        if (self.folder / "binaries" / folder / f"{identifier}{suffix}").is_file():
            return None
        has = [path.name for path in sorted(self.folder.glob("binaries/*")) if path.name != folder]
        has += ["C sources, which Jounce does not compile"] if (self.folder / "sources").is_dir() else []
        return f"{self.path.name} has no binaries/{folder}/{identifier}{suffix}; it has {', '.join(has) or 'none'}"

    def terminals(self, instance: str) -> dict[str, Terminal]:
        bases = {unit.name: unit.baseUnit for unit in self.description.unitDefinitions}
        found = {}
        try:
            for each in self.description.modelVariables:
                if each.causality in ("input", "output", "parameter") or each.start is not None:
                    unit, low, high = (
                        getattr(each, key) or getattr(each.declaredType, key, None) for key in ("unit", "min", "max")
                    )
                    found[each.name] = Terminal(
                        instance,
                        each.name,
                        "constant" if each.variability == "constant" and each.causality != "output" else each.causality,
                        Pin("Integer" if each.type == "Enumeration" else each.type, each.valueReference),
                        unit or "",
                        unit_named(unit or "", bases.get(unit)),
                        each.description or "",
                        each.start,
                        float(low or "-inf"),
                        float(high or "inf"),
                        self._marks.get(each.name, ""),
                        each.variability == "tunable",
                    )
        except ValueError as error:
            raise InputError(f"is corrupt: variable {each.name}: {error}", self.where) from error
        return found
