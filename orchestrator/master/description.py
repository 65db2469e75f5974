"""A modelDescription.xml of FMI 1.0, 2.0 or 3.0. FMPy reads it, and what differs between the versions is evened out."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import fmpy
from lxml import etree

from fmu_components.core.errors import InputError
from fmu_components.export.description import TOOL
from orchestrator.master.groups import ValueReference

_TRUE = ("true", "1")
_TYPES = {"Float64": "Real", "Int32": "Integer", "Enumeration": "Integer"}
_NO_REFERENCE = 2**32 - 1
"""In FMI 1.0, that of a variable which exists only in the description."""


@dataclass
class Description:
    """Variables are known by their names. An alias of FMI 3.0 is a variable of its own."""

    model: Any
    """FMPy's, with the causalities of FMI 2.0."""
    version: int
    marks: dict[str, str] = field(default_factory=dict)
    relative: set[str] = field(default_factory=set)
    negated: set[str] = field(default_factory=set)
    texts: dict[str, list[str]] = field(default_factory=dict)
    """The start values of the Strings of FMI 3.0."""
    left_out: dict[str, str] = field(default_factory=dict)
    """Variables that cannot be set or read, each with the cause."""
    initializes_once: bool = False
    """Whether an FMU of FMI 1.0 must not be started again for other inputs: it starts a tool, or has one instance."""

    def reference(self, variable: Any) -> ValueReference:
        is_wide = self.version == 3 and variable.type == "Enumeration"
        kind = "Int64" if is_wide else _TYPES.get(variable.type, variable.type)
        return ValueReference(kind, variable.valueReference, is_negated=variable.name in self.negated)


def _version(root: Any) -> int:
    stated = root.get("fmiVersion") or ""
    if stated not in ("1.0", "2.0") and not re.fullmatch(r"3\.\d+(\.\d+)?", stated):
        raise InputError(f"is for FMI {stated[:20] or 'of no version'}, and Jounce runs FMI 1.0, 2.0 and 3.0")
    return int(stated[0])


def _refuse_what_cannot_run(root: Any, version: int) -> None:
    if version == 1 and root.find("Implementation") is None:
        way_out = "export it for co-simulation, or as FMI 2.0 or 3.0"
        raise InputError(f"is for model exchange in FMI 1.0, which Jounce does not run; {way_out}")
    if root.find("ScheduledExecution") is not None and not root.xpath("CoSimulation | ModelExchange"):
        raise InputError(
            "offers only scheduled execution, which Jounce does not run; export it for co-simulation or model exchange"
        )
    if clocks := root.xpath("ModelVariables/Clock[@causality='input']/@name"):
        raise InputError(
            f"has the input clock '{clocks[0]}', and Jounce ticks no clocks; export it to do its own sampling"
        )


def _read_by_fmpy(root: Any) -> Any:
    """It fails on the types of clocks and of Binary variables, which are left out anyway."""
    for variable in root.xpath("ModelVariables/*[self::Clock or self::Binary][@declaredType]"):
        del variable.attrib["declaredType"]
    etree.strip_elements(root, "BinaryType")
    with io.BytesIO() as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr("modelDescription.xml", etree.tostring(root))
        return fmpy.read_model_description(file, validate=False)


def _is_relative(variable: Any, typed: Any) -> bool:
    """FMPy does not read it on a variable."""
    if (own := typed.get("relativeQuantity")) is not None:
        return own in _TRUE
    return bool(variable.declaredType and variable.declaredType.relativeQuantity)


def _causality_from_fmi_1(element: Any, has_start: bool) -> str:
    """There a parameter is told by its variability, and `fixed` says that a start value is more than a guess."""
    causality = element.get("causality")
    if causality == "output":
        return "output"
    if element.get("variability") == "parameter":
        is_guess = element.find("*[@fixed='false']") is not None
        return "parameter" if has_start and not is_guess else "calculatedParameter"
    return "input" if causality == "input" else "local"


def _opposite(start: str, kind: str) -> str:
    return str(start not in _TRUE).lower() if kind == "Boolean" else repr(-float(start))


def _complete_fmi_1(description: Description, root: Any, elements: dict[str, Any]) -> None:
    """An alias need not repeat the start value, and FMPy reads no capabilities."""
    model = description.model
    description.negated = {name for name, each in elements.items() if each.get("alias") == "negatedAlias"}
    started = {
        description.reference(each).without_sign(): (each.start, each.name in description.negated)
        for each in model.modelVariables
        if each.start is not None
    }
    for variable in model.modelVariables:
        element, reference = elements[variable.name], description.reference(variable)
        if variable.valueReference == _NO_REFERENCE:
            description.left_out[variable.name] = "it has no value reference"
        elif variable.start is None and element.get("causality") != "output" and reference.without_sign() in started:
            start, is_negated = started[reference.without_sign()]
            variable.start = start if is_negated == reference.is_negated else _opposite(start, variable.type)
        variable.causality = _causality_from_fmi_1(element, variable.start is not None)
    for capabilities in root.iterfind("Implementation/*/Capabilities"):
        for name in "canHandleVariableCommunicationStepSize", "canBeInstantiatedOnlyOncePerProcess":
            setattr(model.coSimulation, name, capabilities.get(name) in _TRUE)
    starts_tool = root.find("Implementation/CoSimulation_Tool") is not None
    description.initializes_once = starts_tool or model.coSimulation.canBeInstantiatedOnlyOncePerProcess


def _complete_fmi_3(description: Description, root: Any, elements: dict[str, Any]) -> None:
    model = description.model
    for tag, interface in ("CoSimulation", model.coSimulation), ("ModelExchange", model.modelExchange):
        if interface:  # FMPy looks for the spelling of FMI 2.0
            interface.providesDirectionalDerivative = root.find(tag).get("providesDirectionalDerivatives") in _TRUE
    for variable in model.modelVariables:
        element = elements[(variable.alias or variable).name]
        variable.min, variable.max = element.get("min"), element.get("max")  # FMPy skips the unsigned types
        if variable.type == "String":
            description.texts[variable.name] = [each.get("value", "") for each in element.iterfind("Start")]
        if variable.type in ("Binary", "Clock"):
            description.left_out[variable.name] = f"it is a {variable.type}"
        elif variable.clocks:
            description.left_out[variable.name] = "it has a value only when its clock ticks"
        for mark in element.iterfind(f"Annotations/Annotation[@type='{TOOL}']/*"):
            description.marks[variable.name] = mark.tag
        if _is_relative(variable, element):
            description.relative.add(variable.name)


@lru_cache(maxsize=24)
def read_description(content: bytes) -> Description:
    """Not held to the schema, which many working FMUs miss. Raises InputError, or anything if the file is broken.

    Run after run in one process has the same descriptions, and FMPy is slow to read them.
    """
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    root = etree.fromstring(content, parser)
    version = _version(root)
    _refuse_what_cannot_run(root, version)
    model = _read_by_fmpy(root)
    interface = model.coSimulation or model.modelExchange
    if not interface or not re.fullmatch(r"[\w .-]+", interface.modelIdentifier or "") or not model.guid:
        token = "an instantiationToken" if version == 3 else "a guid"
        raise ValueError(f"it needs {token}, and CoSimulation or ModelExchange with a plain modelIdentifier")
    description = Description(model, version)
    elements = {each.get("name"): each for each in root.iterfind("ModelVariables/*")}
    if version == 3:
        _complete_fmi_3(description, root, elements)
        return description
    if version == 1:
        _complete_fmi_1(description, root, elements)
    for mark in root.xpath("ModelVariables/ScalarVariable/Annotations/Tool[@name=$tool]/*", tool=TOOL):
        description.marks[mark.getparent().getparent().getparent().get("name")] = mark.tag
    for variable in model.modelVariables:
        if variable.type == "Real" and _is_relative(variable, elements[variable.name].find("Real")):
            description.relative.add(variable.name)
    return description
