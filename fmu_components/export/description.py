"""Writes modelDescription.xml from a component's declarations."""

import inspect
import math

from lxml import etree

from fmu_components.core.component import Component
from fmu_components.core.layout import Variable
from fmu_components.core.units import base_exponents

TOOL = "Jounce"


def _scalar_variable(parent: etree._Element, indices: dict[str, int], variable: Variable) -> None:
    declared = variable.declared
    element = etree.SubElement(
        parent,
        "ScalarVariable",
        name=variable.name,
        valueReference=str(indices[variable.name] - 1),
        description=declared.description,
        causality=variable.causality,
    )
    real = etree.SubElement(element, "Real", unit=declared.unit)
    if variable.state:
        real.set("derivative", str(indices[variable.state]))
    if variable.causality == "parameter":
        element.set("variability", "tunable" if declared.tunable else "fixed")
    if variable.causality in ("parameter", "input"):
        real.set("start", repr(variable.start))
    for name, bound in (("min", declared.minimum), ("max", declared.maximum)):
        if math.isfinite(bound):
            real.set(name, repr(float(bound)))
    if variable.causality == "output" and not declared.recorded:
        etree.SubElement(etree.SubElement(etree.SubElement(element, "Annotations"), "Tool", name=TOOL), "Unrecorded")


def model_description(component: type[Component], variables: list[Variable], guid: str) -> bytes:
    root = etree.Element(
        "fmiModelDescription",
        fmiVersion="2.0",
        modelName=component.identifier,
        guid=guid,
        description=(inspect.getdoc(component) or "").partition("\n")[0],
        generationTool=TOOL,
        variableNamingConvention="structured",
    )
    etree.SubElement(
        root,
        "CoSimulation",
        modelIdentifier=component.identifier,
        canHandleVariableCommunicationStepSize="true",
        canNotUseMemoryManagementFunctions="true",
        canGetAndSetFMUstate="true",
        canSerializeFMUstate="true",
        providesDirectionalDerivative=str(component.derive is not Component.derive).lower(),
    )
    units = etree.SubElement(root, "UnitDefinitions")
    for unit in sorted({variable.declared.unit for variable in variables}):
        exponents = {base: str(power) for base, power in base_exponents(unit).items()}
        etree.SubElement(etree.SubElement(units, "Unit", name=unit), "BaseUnit", **exponents)
    etree.SubElement(etree.SubElement(root, "LogCategories"), "Category", name="logStatusError")
    etree.SubElement(root, "DefaultExperiment", startTime="0", stopTime="1", stepSize="0.001")
    listing = etree.SubElement(root, "ModelVariables")
    indices = {variable.name: index for index, variable in enumerate(variables, 1)}
    for variable in variables:
        _scalar_variable(listing, indices, variable)

    outputs = [variable.name for variable in variables if variable.causality == "output"]
    derivatives, states = ([getattr(v, key) for v in variables if v.state] for key in ("name", "state"))
    structure = etree.SubElement(root, "ModelStructure")
    for section, names in (
        ("Outputs", outputs),
        ("Derivatives", derivatives),
        ("InitialUnknowns", outputs + derivatives + states),
    ):
        if names:
            unknowns = etree.SubElement(structure, section)
            # After initialization an output changes only in a step, so it depends on no input directly.
            dependencies = {"dependencies": ""} if section == "Outputs" else {}
            for index in sorted(indices[name] for name in names):
                etree.SubElement(unknowns, "Unknown", index=str(index), **dependencies)
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))
