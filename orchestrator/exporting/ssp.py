"""Components and their connections as an SSP 1.0 archive, or as SSP 2.0 if it holds an FMU of FMI 3.0."""

import io
import math
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from lxml import etree

from fmu_components.core import layout
from fmu_components.core.component import Prepared
from fmu_components.core.errors import InputError
from fmu_components.export.blueprint import Blueprint
from fmu_components.export.description import TOOL
from fmu_components.export.kind import FmuKind
from fmu_components.export.native import build_missing
from fmu_components.export.package import native_fmu, write_archive
from fmu_components.export.platforms import Platform
from fmu_components.export.unconnected import Fallback, described, of_component, start_values
from fmu_components.reading.options import option
from orchestrator.composition.components import PreparedInstance
from orchestrator.composition.fmus import fmu_members, is_native
from orchestrator.composition.system import System
from orchestrator.exporting.cutting import Cut, outside_starts
from orchestrator.exporting.formulas import formulas_blueprint
from orchestrator.exporting.ssp_types import bound_parameters, connector_name, indices_of, shape_of, ssp_type
from orchestrator.master.compiling import with_compiled_binaries
from orchestrator.master.fmu import InstanceVariable
from orchestrator.master.groups import ValueReference
from orchestrator.scenario.schema import VehicleScenario
from orchestrator.scenario.ssp import SAMPLED
from orchestrator.wiring.expressions import linear_form, signals_in
from orchestrator.wiring.instance import Instance

_JACOBI_STEP = 5e-4
"""In s. A master that steps all FMUs on old values delays each coupling, so a vehicle gets half its usual step."""
_NAMESPACES = {
    "ssd": "http://ssp-standard.org/SSP1/SystemStructureDescription",
    "ssc": "http://ssp-standard.org/SSP1/SystemStructureCommon",
    "ssv": "http://ssp-standard.org/SSP1/SystemStructureParameterValues",
    "osp": "http://opensimulationplatform.com/SSP/OSPAnnotations",
}
_FORMULAS = "formulas"
_REAL = ValueReference("Real", 0)

Wire = tuple[InstanceVariable, InstanceVariable, float, float]
"""An output, an input, a factor and an offset."""


def _add(parent: Any, path: str, **attributes: str) -> Any:
    """A chain of new elements such as `ssd:Annotations/ssc:Annotation`. The last gets the attributes."""
    for tag in path.split("/"):
        prefix, name = tag.split(":")
        parent = etree.SubElement(parent, etree.QName(_NAMESPACES[prefix], name))
    parent.attrib.update(attributes)
    return parent


def _annotate(parent: Any, path: str, **attributes: str) -> None:
    _add(_add(parent, "ssd:Annotations/ssc:Annotation", type="com.opensimulationplatform"), path, **attributes)


def _name(instance: str) -> str:
    """A dot would mean a subsystem."""
    return instance.replace(".", "_")


def _add_dimensions(parent: Any, shape: tuple[int, ...]) -> None:
    for size in shape:
        _add(parent, "ssc:Dimension", size=str(size))


def _add_component(elements: Any, name: str, source: str, wires: list[Wire], fmi: int) -> Any:
    component = _add(elements, "ssd:Component", name=_name(name), source=source, type="application/x-fmu-sharedlibrary")
    if variables := {connector_name(each): each for wire in wires for each in wire[:2] if each.instance == name}:
        connectors = _add(component, "ssd:Connectors")
        for own_name, each in variables.items():
            connector = _add(connectors, "ssd:Connector", name=own_name, kind=each.declared or each.causality)
            if (kind := ssp_type(each, fmi)) != "Enumeration":  # which the variable then gives
                _add(connector, f"ssc:{kind}")
            _add_dimensions(connector, shape_of(each))
    return component


def _bind(component: Any, instance: Instance, step: float, version: str) -> None:
    if instance.is_model_exchange:
        component.set("implementation", "ModelExchange")
    if instance.values:
        path = "ssd:ParameterBindings/ssd:ParameterBinding/ssd:ParameterValues/ssv:ParameterSet"
        parameters = _add(_add(component, path, version=version, name="scenario"), "ssv:Parameters")
        for name, kind, texts, shape in bound_parameters(instance):
            parameter = _add(parameters, "ssv:Parameter", name=name)
            value = _add(parameter, f"ssv:{kind}")
            if shape and kind in ("String", "Enumeration"):
                for text in texts:
                    _add(value, "ssv:Value", value=text)
            else:
                value.set("value", " ".join(texts))
            _add_dimensions(parameter, shape)
    if instance.where and instance.every > 1:
        _annotate(component, "osp:StepSizeHint", value=repr(instance.every * step))
        if not instance.delay:
            mark = _add(component.find("{*}Annotations"), "ssc:Annotation", type=SAMPLED)
            etree.SubElement(mark, "Sampled")


def _communication_step(system: System, cut: Cut) -> float:
    """A whole fraction of the macro step, no longer than any component's own."""
    step = system.plan.step / math.lcm(*(instance.substeps for instance in cut.instances))
    return step / math.ceil(step / _JACOBI_STEP - 1e-6) if isinstance(system.scenario.spec, VehicleScenario) else step


def _zipped(members: dict[str, bytes]) -> bytes:
    write_archive(buffer := io.BytesIO(), members)
    return buffer.getvalue()


def _structure(system: System, cut: Cut, sources: dict[str, str], wires: list[Wire], step: float, fmi: int) -> bytes:
    """`fmi` is the version of the FMUs that Jounce has made."""
    scenario, plan = system.scenario, system.plan
    versions = dict.fromkeys(sources, fmi)
    for part, instance in zip(cut.parts, cut.instances):
        if not isinstance(part.source, Prepared):
            versions[part.name] = instance.fmu.version
    version = "2.0" if 3 in versions.values() else "1.0"
    root = etree.Element(etree.QName(_NAMESPACES["ssd"], "SystemStructureDescription"), nsmap=_NAMESPACES)
    root.attrib.update({"version": version, "name": scenario.name, "generationTool": TOOL})
    top = _add(root, "ssd:System", name=scenario.name, description=scenario.spec.description)
    elements, instances = _add(top, "ssd:Elements"), {instance.name: instance for instance in cut.instances}
    for name, source in sources.items():
        component = _add_component(elements, name, source, wires, versions[name])
        if name in instances:
            _bind(component, instances[name], plan.step, version)
    connections = _add(top, "ssd:Connections") if wires else None
    for output, target, factor, offset in wires:
        are_real = output.reference.is_real and target.reference.is_real
        if output.reference.type != target.reference.type and not are_real:
            cause = f"SSP joins only signals of one type, and {output.name} is {output.reference.type}"
            way_out = f"make both Real, or leave the component out with {option('without')}"
            ends = (each for each in cut.instances if each.name in (output.instance, target.instance))
            where = next((each.where for each in ends if each.where), None)
            raise InputError(f"{cause} while {target.name} is {target.reference.type}; {way_out}", where)
        start = {"startElement": _name(output.instance), "startConnector": connector_name(output)}
        end = {"endElement": _name(target.instance), "endConnector": connector_name(target)}
        connection = _add(connections, "ssd:Connection", **start, **end)
        for side, variable in ("start", output), ("end", target):
            if variable.array:
                connection.set(f"{side}Indices", indices_of(variable))
        if output.unit_name != target.unit_name:  # the factor holds the conversion, for tools that know no units
            connection.set("suppressUnitConversion", "true")
        if (factor, offset) != (1.0, 0.0):
            _add(connection, "ssc:LinearTransformation", factor=repr(factor), offset=repr(offset))
    times = {"startTime": repr(plan.start_time), "stopTime": repr(plan.start_time + scenario.spec.finite_duration)}
    experiment = _add(root, "ssd:DefaultExperiment", **times)
    _annotate(experiment, "osp:Algorithm/osp:FixedStepAlgorithm", baseStepSize=f"{step:.15g}")
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True))


def _fallbacks(part: PreparedInstance, instance: Instance, wired: set[str]) -> list[Fallback]:
    """For the inputs of a Jounce component that the SSP leaves unconnected, with the start values that it binds."""
    if not isinstance(part.source, Prepared):
        return []
    declared = layout.variables(part.source.component, layout.pack(part.source.component))
    started = [replace(each, start=float(instance.values.get(each.name, each.start))) for each in declared]
    return of_component(started, {each.name for each in started if f"{instance.name}.{each.name}" in wired})


def _with_open_inputs(formulas: Blueprint, signals: list[InstanceVariable], cut: Cut) -> Blueprint:
    """A formula's input from a component that is left out starts as it would in one FMU, and keeps that value."""
    starts = outside_starts(cut)
    formulas = formulas.with_starts({f"u[{number}]": starts.get(each, 0.0) for number, each in enumerate(signals, 1)})
    return replace(formulas, fallbacks=list(start_values(formulas.variables)))


def open_inputs(cut: Cut) -> list[str]:
    """Those that a component which is left out would feed."""
    outside = outside_starts(cut).keys()
    return [target.name for target, tree in cut.wiring.feeds.items() if not outside.isdisjoint(signals_in(tree))]


def ssp_members(
    system: System, cut: Cut, platforms: list[Platform], kind: FmuKind, announce: Callable[[str], None]
) -> tuple[dict[str, bytes], float]:
    """The archive's content and its step. What only components that are left out would feed stays unconnected."""
    spec, used = system.scenario.spec, {each for tree in cut.wiring.feeds.values() for each in signals_in(tree)}
    is_driving = not used.isdisjoint([*cut.wiring.watched, *cut.wiring.triggers])
    if is_driving or any(event.settings for event in spec.events.values()):
        raise spec.error("an SSP cannot hold `events` or `outputs` that drive something; export one .fmu", "events")
    step, kept = _communication_step(system, cut), [instance.name for instance in cut.instances]
    forms = {target: linear_form(tree) for target, tree in cut.wiring.feeds.items()}
    wires = [(form[0], target, *form[1:]) for target, form in forms.items() if form and form[0].instance in kept]
    members, sources, files = {}, dict[str, str](), dict[tuple[int, bool, str], str]()
    if formulas := {target: cut.wiring.feeds[target] for target, form in forms.items() if not form}:
        blueprint, signals = formulas_blueprint(formulas, step, system.plan.start_time)
        blueprint = _with_open_inputs(blueprint, signals, cut).as_kind(kind)
        build_missing([blueprint.library], platforms, announce)
        members[sources.setdefault(_FORMULAS, "resources/formulas.fmu")] = _zipped(native_fmu(blueprint, platforms))
        for number, signal in enumerate(signals, 1):
            if signal.instance in kept:
                taker = InstanceVariable(_FORMULAS, f"u[{number}]", "input", _REAL, signal.unit_name)
                wires.append((signal, taker, 1.0, 0.0))
        for number, target in enumerate(formulas, 1):
            giver = InstanceVariable(_FORMULAS, f"y[{number}]", "output", _REAL, target.unit_name)
            wires.append((giver, target, 1.0, 0.0))
    if len({_name(name) for name in (*kept, *sources)}) < len(kept) + len(sources):
        raise InputError(f"two components would have one name; in an SSP a dot becomes _, and '{_FORMULAS}' is taken")
    wired = {target.name for _, target, _, _ in wires}
    for part, instance in zip(cut.parts, cut.instances):
        fallbacks = _fallbacks(part, instance, wired)
        if (key := (id(part.source), is_native(part, system.scenario), described(fallbacks))) not in files:
            stem = re.sub(r"\W", "_", part.prefix + part.kind, flags=re.ASCII)
            files[key] = f"resources/{stem}{len(files) if f'resources/{stem}.fmu' in members else ''}.fmu"
            if isinstance(part.source, Path):
                members[files[key]] = with_compiled_binaries(instance.fmu)
            else:
                members[files[key]] = _zipped(
                    fmu_members(part, system.scenario, platforms, {}, portable=True, fallbacks=fallbacks, kind=kind)
                )
        sources[part.name] = files[key]
    return {"SystemStructure.ssd": _structure(system, cut, sources, wires, step, kind.fmi), **members}, step
