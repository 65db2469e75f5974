"""Writes modelDescription.xml, for FMI 2.0 or 3.0, from a component's declarations."""

import math

from lxml import etree

from fmu_components.core.layout import Variable
from fmu_components.export.blueprint import Blueprint
from fmu_components.export.c_source.folder import compiled_files
from fmu_components.export.kind import MODEL_EXCHANGE
from fmu_components.reading.units import Unit, parse_unit

TOOL = "Jounce"
Unknowns = dict[str, list[str] | None]
"""Variables, each with those that it depends on. None stands for all."""


def _attributes(variable: Variable, reference: int) -> dict[str, str]:
    attributes = {
        "name": variable.name,
        "valueReference": str(reference),
        "description": variable.declared.description,
        "causality": variable.causality,
    }
    if variable.causality == "parameter":
        attributes["variability"] = "tunable" if variable.declared.tunable else "fixed"
    return attributes


def _type_attributes(variable: Variable, numbers: dict[str, int]) -> dict[str, str]:
    declared = variable.declared
    attributes = {"unit": declared.unit} if declared.unit else {}
    if variable.state:
        attributes["derivative"] = str(numbers[variable.state])
    if variable.causality in ("parameter", "input"):
        attributes["start"] = repr(variable.start)
    for name, bound in (("min", declared.minimum), ("max", declared.maximum)):
        if math.isfinite(bound):
            attributes[name] = repr(float(bound))
    return attributes


def _annotate(element: etree._Element, variable: Variable, tag: str, **owner: str) -> None:
    declared = variable.declared
    marks = {"output": not declared.recorded and "Unrecorded", "input": declared.optional and "Optional"}
    if mark := marks.get(variable.causality):
        etree.SubElement(etree.SubElement(etree.SubElement(element, "Annotations"), tag, owner), mark)


def _unknowns(blueprint: Blueprint, *, gives_derivatives: bool) -> tuple[Unknowns, Unknowns, Unknowns]:
    """The outputs, the derivatives and the initial unknowns.

    After initialization an output changes only in a step. But its directional derivatives are those of the continuous
    model, and the standard has them vanish for whatever an output is said not to depend on.
    """
    outputs = [variable.name for variable in blueprint.variables if variable.causality == "output"]
    derivatives = [variable.name for variable in blueprint.variables if variable.state]
    calculated = {*outputs, *derivatives, *(variable.state for variable in blueprint.variables)}
    initial = [variable.name for variable in blueprint.variables if variable.name in calculated]
    if blueprint.kind.interface == MODEL_EXCHANGE:
        knowns = blueprint.dependencies
        return (
            {each: knowns[each] for each in outputs},
            {each: knowns[each] for each in derivatives},
            dict.fromkeys(initial),
        )
    return dict.fromkeys(outputs, None if gives_derivatives else []), dict.fromkeys(derivatives), dict.fromkeys(initial)


def _list_unknowns(parent: etree._Element, tag: str, key: str, unknowns: Unknowns, numbers: dict[str, int]) -> None:
    for name, knowns in unknowns.items():
        unknown = etree.SubElement(parent, tag, {key: str(numbers[name])})
        if knowns is not None:
            unknown.set("dependencies", " ".join(map(str, sorted(numbers[each] for each in knowns))))


def _add_variables_2(root: etree._Element, variables: list[Variable], sections: tuple[Unknowns, ...]) -> None:
    """FMI 2.0 refers to a variable by its index, from 1."""
    listing = etree.SubElement(root, "ModelVariables")
    indices = {variable.name: index for index, variable in enumerate(variables, 1)}
    for reference, variable in enumerate(variables):
        element = etree.SubElement(listing, "ScalarVariable", _attributes(variable, reference))
        etree.SubElement(element, "Real", _type_attributes(variable, indices))
        _annotate(element, variable, "Tool", name=TOOL)
    structure = etree.SubElement(root, "ModelStructure")
    for section, unknowns in zip(("Outputs", "Derivatives", "InitialUnknowns"), sections):
        if unknowns:
            _list_unknowns(etree.SubElement(structure, section), "Unknown", "index", unknowns, indices)


def _add_variables_3(root: etree._Element, variables: list[Variable], sections: tuple[Unknowns, ...]) -> None:
    """FMI 3.0 refers to a variable by its value reference, and lists the independent one too."""
    listing = etree.SubElement(root, "ModelVariables")
    references = {variable.name: reference for reference, variable in enumerate(variables)}
    time = "time"
    while time in references:
        time += "_"
    etree.SubElement(
        listing, "Float64", name=time, valueReference=str(len(variables)), causality="independent", unit="s"
    )
    for reference, variable in enumerate(variables):
        attributes = _attributes(variable, reference) | _type_attributes(variable, references)
        _annotate(etree.SubElement(listing, "Float64", attributes), variable, "Annotation", type=TOOL)
    structure = etree.SubElement(root, "ModelStructure")
    for tag, unknowns in zip(("Output", "ContinuousStateDerivative", "InitialUnknown"), sections):
        _list_unknowns(structure, tag, "valueReference", unknowns, references)


def _add_interface(root: etree._Element, blueprint: Blueprint, *, needs_python: bool, gives_derivatives: bool) -> None:
    inside = blueprint.inside
    flags = {
        "needsExecutionTool": needs_python or inside.needs_tool,
        "canBeInstantiatedOnlyOncePerProcess": inside.is_once_per_process,
    }
    tag = "ModelExchange" if blueprint.kind.interface == MODEL_EXCHANGE else "CoSimulation"
    if tag == "CoSimulation":
        flags["canHandleVariableCommunicationStepSize"] = True
    elif blueprint.kind.fmi == 3:
        flags["needsCompletedIntegratorStep"] = True
    if blueprint.kind.fmi == 2:
        flags |= {
            "canNotUseMemoryManagementFunctions": True,
            "canGetAndSetFMUstate": inside.saves_states,
            "canSerializeFMUstate": inside.saves_states,
            "providesDirectionalDerivative": gives_derivatives,
        }
    else:
        flags |= {
            "canGetAndSetFMUState": inside.saves_states,
            "canSerializeFMUState": inside.saves_states,
            "providesDirectionalDerivatives": gives_derivatives,
        }
    interface = etree.SubElement(root, tag, modelIdentifier=blueprint.identifier)
    interface.attrib.update({name: str(flag).lower() for name, flag in flags.items()})
    if blueprint.kind.sources and blueprint.kind.fmi == 2:
        files = etree.SubElement(interface, "SourceFiles")
        for name in compiled_files(blueprint):
            etree.SubElement(files, "File", name=name)


def _add_nominals(root: etree._Element, blueprint: Blueprint) -> None:
    for element in root.iterfind("ModelVariables/*"):
        if nominal := blueprint.nominals.get(element.attrib["name"]):
            (element[0] if blueprint.kind.fmi == 2 else element).set("nominal", repr(nominal))


def _add_event_indicators(root: etree._Element, blueprint: Blueprint) -> None:
    if blueprint.kind.fmi == 2:
        root.set("numberOfEventIndicators", str(len(blueprint.event_indicators)))
        return
    references = {variable.name: reference for reference, variable in enumerate(blueprint.variables)}
    indicators: Unknowns = {name: blueprint.dependencies[name] for name in blueprint.event_indicators}
    _list_unknowns(root.findall("ModelStructure")[0], "EventIndicator", "valueReference", indicators, references)


def _mark_differences(root: etree._Element, blueprint: Blueprint) -> None:
    for element in root.iterfind("ModelVariables/*"):
        if element.attrib["name"] in blueprint.differences:
            (element[0] if blueprint.kind.fmi == 2 else element).set("relativeQuantity", "true")


def _define_unit(parent: etree._Element, name: str, unit: Unit | None) -> None:
    element = etree.SubElement(parent, "Unit", name=name)
    if unit is None:
        return
    scale = {
        key: repr(value)
        for key, value, plain in (("factor", unit.factor, 1), ("offset", unit.offset, 0))
        if value != plain
    }
    exponents = {base: str(power) for base, power in unit.exponents.items()}
    etree.SubElement(element, "BaseUnit", exponents | scale)


def model_description(blueprint: Blueprint, *, needs_python: bool) -> bytes:
    variables, gives_derivatives = blueprint.variables, blueprint.has_derivatives and not needs_python
    is_fmi_2 = blueprint.kind.fmi == 2
    root = etree.Element("fmiModelDescription", fmiVersion=f"{blueprint.kind.fmi}.0", modelName=blueprint.identifier)
    root.set("guid" if is_fmi_2 else "instantiationToken", blueprint.guid)
    root.attrib.update(
        {"description": blueprint.description, "generationTool": TOOL, "variableNamingConvention": "structured"}
    )
    _add_interface(root, blueprint, needs_python=needs_python, gives_derivatives=gives_derivatives)
    units = etree.SubElement(root, "UnitDefinitions")
    for name in sorted({"s", *(variable.declared.unit for variable in variables)} - {""}):
        _define_unit(units, name, blueprint.units[name] if name in blueprint.units else parse_unit(name))
    categories = etree.SubElement(root, "LogCategories")
    for category in (
        "logStatusError",
        *(["logStatusWarning"] if blueprint.fallbacks or blueprint.inside.resources else []),
    ):
        etree.SubElement(categories, "Category", name=category)
    experiment = etree.SubElement(
        root, "DefaultExperiment", startTime="0", stopTime=repr(blueprint.duration), stepSize=repr(blueprint.step)
    )
    add_variables = _add_variables_2 if is_fmi_2 else _add_variables_3
    add_variables(root, variables, _unknowns(blueprint, gives_derivatives=gives_derivatives))
    _mark_differences(root, blueprint)
    if blueprint.kind.interface == MODEL_EXCHANGE:
        etree.SubElement(categories, "Category", name="logStatusDiscard")
        experiment.set("tolerance", repr(blueprint.tolerance))
        _add_nominals(root, blueprint)
        _add_event_indicators(root, blueprint)
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))
