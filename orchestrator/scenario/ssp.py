"""Reading an SSP 1.0 or 2.0 system as a scenario of users' FMUs. Subsystems are flattened."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from fmu_components.core.errors import InputError, Location, unknown_name
from fmu_components.reading.archive import refuse_nested_bomb, unpack_archive
from fmu_components.reading.document import Mapping, text_at
from fmu_components.reading.options import option
from orchestrator.master.fmi_units import as_difference, comparable, is_understood, unit_named
from orchestrator.master.fmu import Fmu, InstanceVariable
from orchestrator.scenario.ssp_arrays import Elements, element_value, joined_elements, stated_elements
from orchestrator.scenario.ssp_files import Element, Files, NamedUnit, Value, bound_values, rescaling, tag_of
from orchestrator.wiring.instance import elements_of

MAX_COMPONENTS = 1000
SAMPLED = "jounce.sampled"
"""The type of the annotation that stands for `sampled: true`."""
_LONGEST_WAY = 100
_DEFAULT_STEP, _DEFAULT_DURATION = 0.001, 1.0
_FMU = "application/x-fmu-sharedlibrary"
_INTERFACES = {"any": None, "CoSimulation": "co_simulation", "ModelExchange": "model_exchange"}
_PLAIN_UNIT = re.compile(r"[A-Za-z°%]+(/[A-Za-z]+)*")
"""One that reads well after a number."""
_TRUTH = {"true": 1.0, "false": 0.0, "1": 1.0, "0": 0.0}

Connector = tuple[str, str]
"""The dotted path of a component or system, and the connector's name."""
Way = list[tuple[Element, Connector]]
"""Connections in the direction of flow, each with the connector at which it ends."""


@dataclass
class Ssp:
    scratch: tempfile.TemporaryDirectory[str]
    """Holds the unpacked files for as long as this lives."""
    document: Mapping = field(default_factory=lambda: Mapping(None))
    notes: list[str] = field(default_factory=list)


class _Component(NamedTuple):
    name: str
    element: Element
    fmu: Fmu
    variables: dict[str, InstanceVariable]
    """All its variables, in the units of their connectors."""
    restated: set[str]
    """Those whose unit is not the FMU's."""


def _placed(value: Any, where: Location) -> Any:
    """Plain data as a document's values."""
    if isinstance(value, dict) and not isinstance(value, Mapping):
        section = Mapping(where)
        for key, item in value.items():
            section.put(key, _placed(item, where), getattr(item, "where", where))
        return section
    if isinstance(value, list | tuple):
        return [_placed(item, where) for item in value]
    return value if isinstance(value, Mapping) else text_at(str(value), where)


def _in_order(after: dict[str, set[str]]) -> list[str]:
    """Each after those that feed it. Within a loop they stay as listed."""
    names = list(after)
    feeds = np.array([[other in after[name] for other in names] for name in names])
    _, loops = connected_components(feeds, connection="strong")
    loop_of, before = dict(zip(names, loops)), dict[int, list[int]]()
    for name in names:
        before.setdefault(loop_of[name], []).extend(sorted({loop_of[each] for each in after[name]} - {loop_of[name]}))
    return [name for loop in TopologicalSorter(before).static_order() for name in names if loop_of[name] == loop]


def _needs_no_definition(stated: NamedUnit) -> bool:
    named = unit_named(stated.name)
    units = named and comparable(named, stated.unit)
    return bool(units and units[0] == units[1] and not stated.unit.angle)


def _with_lists(parameters: dict[str, str], variables: dict[str, InstanceVariable]) -> dict[str, Any]:
    """An array of which all elements are given becomes one entry."""
    counts = Counter(variables[name].array for name in parameters)
    entries: dict[str, Any] = {}
    for name, text in parameters.items():
        array = variables[name].array
        if array and counts[array] == variables[name].reference.size:
            entries.setdefault(array.name, []).append(text)
        else:
            entries[name] = text
    return entries


class _SspReader:
    def __init__(self, files: Files, scratch: Path) -> None:
        self.files, self.scratch = files, scratch
        self.components: dict[str, _Component] = {}
        self.connectors: dict[Connector, Element] = {}
        self.connections: list[tuple[Element, Connector, Connector]] = []
        self.arrays: dict[Connector, tuple[str, int, int]] = {}
        """For each element of a listed array: the array's name, the element's position, and the array's size."""
        self.sizes: dict[str, dict[int, int]] = {}
        """By component, its structural parameters that are bound."""
        self.links: dict[Connector, list[tuple[Connector, Element]]] = defaultdict(list)
        self.units: dict[Connector, NamedUnit | None] = {}
        """Of each connector that the description lists, or of its elements."""
        self.values: dict[str, Value] = {}
        """By full dotted name. A later binding overrides an earlier, and an outer one an inner."""
        self.read: dict[str, list[str]] = defaultdict(list)
        """By component, the variables that feed something without being outputs."""
        self.notes: list[str] = []
        self._fmus: dict[Path, Fmu] = {}

    def add_component(self, element: Element, path: str) -> None:
        if (kind := element.get("type", _FMU)) != _FMU:
            raise self.files.error(f"component '{path}' is of type {kind}, and only FMUs are supported", element)
        if (implementation := element.get("implementation") or "any") not in _INTERFACES:
            raise self.files.error(f"component '{path}' asks for {implementation}, which Jounce does not run", element)
        if len(self.components) >= MAX_COMPONENTS:
            raise self.files.error(f"has more than the limit of {MAX_COMPONENTS} components", element)
        name = re.sub(r"[.*`]", "_", path).strip()
        if any(name.lower() == other.name.lower() for other in self.components.values()):
            raise self.files.error(f"two components are named '{name}'", element)
        file = self.files.source(element)
        try:
            if not (fmu := self._fmus.get(file.resolve())):
                fmu = self._fmus[file.resolve()] = Fmu(file, self.scratch / f"fmu{len(self._fmus)}")
            self.components[path] = _Component(name, element, fmu, fmu.variables(name, everything=True), set())
        except InputError as error:
            raise error.replace(cause=error.cause[:1000], location=Location(self.files.shown(file))) from error

    def add_connectors(self, element: Element, path: str) -> None:
        for connector in element.iterfind("{*}Connectors/{*}Connector"):
            self.connectors[path, self.files.text(connector, "name")] = connector

    def elements(self, connector: Connector) -> Elements:
        """Empty for an array without any, and for what does not exist."""
        path, name = connector
        if component := self.components.get(path):
            return {(): name} if name in component.variables else elements_of(name, component.variables)
        return stated_elements(self.connectors[connector], self.files, lambda other: self.size_at((path, other)))

    def size_at(self, connector: Connector) -> float | None:
        """The outermost value that is bound on its way, or else the start value of a variable that it is joined to."""
        joined = [connector, *(there for there, _ in self.reached(connector))]
        bindable = [each for each in reversed(joined) if each == connector or not self.variable(each)]
        values = [found[1].elements[0] for found in map(self.value_at, bindable) if found]
        values += [variable.start_value or 0 for variable in map(self.variable, joined) if variable]
        return values[0] if values and not isinstance(values[0], str) else None

    def size_arrays(self) -> None:
        """By the structural parameters, which can be joined only through scalars."""
        for connection, start, end in self.connections:
            if all(self.variable(each) or each[0] not in self.components for each in (start, end)):
                self.link(start, end, connection)
        for path, component in self.components.items():
            sizes = self.sizes[path] = {}
            for name, variable in component.variables.items():
                if variable.causality == "structuralParameter" and not variable.array:
                    size = self.size_at((path, name))
                    if size is not None and size >= 0 and size != variable.start_value:
                        sizes[variable.reference.number] = int(size)
            if sizes:
                component.variables.clear()
                component.variables.update(component.fmu.variables(component.name, everything=True, sizes=sizes))

    def link(self, start: Connector, end: Connector, connection: Element) -> None:
        self.links[start].append((end, connection))
        self.links[end].append((start, connection))

    def join(self) -> None:
        """Once all systems are read, since a binding further out may size an array."""
        self.size_arrays()
        ends = (end for _, *both in self.connections for end in both)
        elements = {each: self.elements(each) for each in dict.fromkeys([*self.connectors, *ends])}
        self.links.clear()
        for (path, name), connector in self.connectors.items():
            stated = self.files.unit(connector)
            for position, each in enumerate(elements[path, name].values()):
                self.units[path, each] = stated
                if each != name:
                    self.arrays[path, each] = name, position, len(elements[path, name])
                if stated and path in self.components:
                    self.restate(self.components[path], each, stated)
        for connection, start, end in self.connections:
            for first, second in joined_elements(connection, elements[start], elements[end], self.files):
                self.refuse_misfit((start[0], first), (end[0], second), connection)
                self.link((start[0], first), (end[0], second), connection)

    def refuse_misfit(self, start: Connector, end: Connector, connection: Element) -> None:
        a, b = self.variable(start), self.variable(end)
        for variable in filter(None, (a, b)):
            if variable.reference.type == "String" and variable.causality != "parameter":
                raise self.files.error(f"{variable.name} is a String, which cannot be connected", connection)
        if a and b and a.is_source == b.is_source:
            raise self.files.error(f"of {a.name} and {b.name}, exactly one must be an output", connection)

    def value_at(self, connector: Connector) -> tuple[str, Value] | None:
        """The one that is bound to it, or to its array, with the name in the binding."""
        (path, name), variable = connector, self.variable(connector)
        places = [(name, 0, 1)]
        if variable and variable.array:
            places.append((variable.array.name, variable.reference.element, variable.reference.size))
        elif connector in self.arrays:
            places.append(self.arrays[connector])
        for bound_name, position, size in places:
            if (key := f"{path}.{bound_name}".lstrip(".")) in self.values:
                return key, element_value(self.values[key], key, position, size)
        return None

    def restate(self, component: _Component, name: str, stated: NamedUnit) -> None:
        """The unit of a connector holds over that of its variable, which is only its default."""
        variable = component.variables[name]
        if variable.unit:
            units = comparable(variable.unit, stated.unit)
            if stated.name == variable.unit_name or (units and units[0] == units[1]):
                return
            doubt = f"{variable.name} is in {variable.unit_name} by its FMU and in {stated.name} by its connector"
            if not is_understood(stated.unit):
                self.notes.append(f"{doubt}, which is not defined and does not count")
                return
            only = "" if _needs_no_definition(stated) else " in its connections, but not where it is recorded"
            self.notes.append(f"{doubt}, which counts{only}")
        component.variables[name] = variable.in_unit(*stated)
        component.restated.add(name)

    def variable(self, connector: Connector) -> InstanceVariable | None:
        component = self.components.get(connector[0])
        return component.variables.get(connector[1]) if component else None

    def unit(self, connector: Connector) -> NamedUnit | None:
        variable = self.variable(connector)
        return NamedUnit(variable.unit_name, variable.unit) if variable and variable.unit else self.units.get(connector)

    def scenario_knows_unit(self, connector: Connector) -> bool:
        """It has the FMU's own, and those that need no definition."""
        variable = self.variable(connector)
        if not variable or not variable.unit:
            return False
        if connector[1] not in self.components[connector[0]].restated:
            return True
        return _needs_no_definition(NamedUnit(variable.unit_name, variable.unit))

    def add_system(self, system: Element, path: str) -> None:
        prefix = f"{path}." if path else ""
        self.add_connectors(system, path)
        for element in system.iterfind("{*}Elements/{*}*"):
            inner, kind = prefix + self.files.text(element, "name"), tag_of(element)
            if kind == "System":
                self.add_system(element, inner)
            elif kind == "Component":
                self.add_component(element, inner)
                self.add_connectors(element, inner)
                self.values |= bound_values(element, f"{inner}.", self.files, self.components[inner].fmu.folder)
            else:
                raise self.files.error(f"{kind} is not supported", element)
        self.values |= bound_values(system, prefix, self.files, None)
        for connection in system.iterfind("{*}Connections/{*}Connection"):
            start, end = (self.end_of(connection, side, path, prefix) for side in ("start", "end"))
            self.connections.append((connection, start, end))

    def end_of(self, connection: Element, side: str, path: str, prefix: str) -> Connector:
        element, name = connection.get(f"{side}Element"), self.files.text(connection, f"{side}Connector")
        owner = prefix + element if element else path
        if component := self.components.get(owner):
            if cause := component.fmu.left_out.get(name):
                raise self.files.error(f"{component.name}.{name} cannot be connected: {cause}", connection)
            variable = component.variables.get(name)
            is_array = not variable and (component.fmu.has_array(name) or elements_of(name, component.variables))
            if not is_array and (not variable or variable.causality == "independent"):
                cause = f"{component.fmu.path.name} has no input, output or parameter '{name}'"
                raise self.files.error(cause, connection, code="unknown")
        elif (owner, name) not in self.connectors:
            cause = f"there is no connector '{name}' on '{owner or 'the system'}'"
            raise self.files.error(cause, connection, code="unknown")
        return owner, name

    def reached(self, start: Connector) -> Iterator[tuple[Connector, Way]]:
        """What a connector is joined to, through systems' connectors, with the way from there to here."""
        seen, ways = {start}, [(start, Way())]
        for here, way in ways:
            if len(way) > _LONGEST_WAY:
                raise self.files.error(f"a signal passes more than the limit of {_LONGEST_WAY} connectors", way[0][0])
            for there, connection in self.links[here]:
                if there not in seen:
                    seen.add(there)
                    yield there, [(connection, here), *way]
                    ways += [] if there[0] in self.components else [(there, [(connection, here), *way])]

    def as_carried(self, unit: NamedUnit | None, way: Way, before: NamedUnit | None = None) -> NamedUnit | None:
        """A relative quantity at either end of a way stays one through the connectors between."""
        ends = (before, self.unit(way[-1][1]) if way else None)
        if unit and any(each and each.unit.is_difference for each in ends):
            return unit._replace(unit=as_difference(unit.unit))
        return unit

    def scaling(self, unit: NamedUnit | None, way: Way, converts: bool = True) -> tuple[float, float]:
        """The factor and offset along a way. Each connection first converts the unit, then transforms."""
        factor, offset = 1.0, 0.0
        unit = self.as_carried(unit, way)
        for connection, end in way:
            steps, what = [], ".".join(end).lstrip(".")
            if converts and not _TRUTH.get(connection.get("suppressUnitConversion")):
                steps.append(rescaling(unit, self.unit(end), what, self.files.place(connection)))
            for change in connection.iterfind("{*}LinearTransformation"):
                steps.append((self.files.number(change, "factor", 1.0), self.files.number(change, "offset", 0.0)))
            for more, shift in steps:
                factor, offset = more * factor, more * offset + shift
            unit = self.as_carried(self.unit(end), way, unit) or unit
        return factor, offset

    def mapping(self, way: Way) -> list[list[float]]:
        changes = [each for connection, _ in way for each in connection.iterfind("{*}*") if "Mapping" in each.tag]
        if len(changes) > 1 or any("Enumeration" in change.tag for change in changes):
            raise self.files.error("only one Boolean or Integer mapping on a connection is supported", changes[-1])
        return [
            [_TRUTH[e.get(key)] if e.get(key) in _TRUTH else self.files.number(e, key) for key in ("source", "target")]
            for change in changes
            for e in change.iterfind("{*}MapEntry")
        ]

    def connect_entry(self, source: Connector, way: Way) -> Any:
        """Between two FMUs' own units the scenario converts, and so reports all that do not fit together."""
        (connection, target), output = way[-1], self.components[source[0]].variables[source[1]]
        has_units = self.scenario_knows_unit(source) and self.scenario_knows_unit(target)
        is_plain = len(way) == 1 and has_units and not _TRUTH.get(connection.get("suppressUnitConversion"))
        factor, offset = self.scaling(self.unit(source), way, converts=not is_plain)
        wanted = {"factor": factor, "offset": offset, "map": self.mapping(way), "convert_units": is_plain}
        given = {key: value for (key, value), usual in zip(wanted.items(), (1.0, 0.0, [], True)) if value != usual}
        return _placed({"signal": output.name, **given}, self.files.place(connection))

    def item_number(self, item: str, connector: Connector, where: Location) -> str:
        variable = self.components[connector[0]].variables[connector[1]]
        if item not in (items := dict(variable.items)):
            raise unknown_name(f"{variable.name} has no item '{item[:40]}'", item[:40], items, where)
        return items[item]

    def bound(self, value: Value, connector: Connector, way: Way) -> str:
        """What a value that is bound to `connector` is at the end of the way, as the scenario writes it."""
        end = way[-1][1] if way else connector
        (bound,) = value.elements
        if isinstance(bound, str):
            text = self.item_number(bound, end, value.where) if value.is_item else bound
            for source, target in self.mapping(way):
                if _TRUTH.get(text) == source:
                    return text_at(f"{target:.0f}", value.where)
            return text_at(text, value.where)
        given, what = self.as_carried(value.unit, way), ".".join(connector).lstrip(".")
        factor, offset = rescaling(given, self.unit(connector), what, value.where)
        number = value.factor * (factor * bound + offset) + value.offset
        factor, offset = self.scaling(self.unit(connector) or value.unit, way)
        number = next((target for source, target in self.mapping(way) if source == number), number)
        number, unit = factor * number + offset, self.unit(end)
        text = repr(bound if number == float(bound) else number)  # a large integer stays exact
        if unit and self.scenario_knows_unit(end) and _PLAIN_UNIT.fullmatch(unit.name):
            text = f"{text} {unit.name}"
        return text_at(text, value.where)

    def add_source(self, source: InstanceVariable, there: Connector, target: InstanceVariable, way: Way) -> Any:
        """Returns the tie."""
        if target.causality == "structuralParameter":
            raise self.files.error(
                f"{source.name} cannot drive a structural parameter; bind a value to that", way[-1][0]
            )
        if target.causality == "parameter" and source.causality not in ("calculatedParameter", "constant"):
            raise self.files.error(f"the {source.causality} {source.name} cannot drive a parameter", way[-1][0])
        if source.causality != "output" and source.local_name not in self.read[there[0]]:
            self.read[there[0]].append(source.local_name)
        return self.connect_entry(there, way)

    def slot(self, path: str, used: set[str], after: set[str]) -> dict[str, Any]:
        """Adds to `used` the names of the values that it takes, and to `after` the components that feed it."""
        _, element, fmu, variables, _ = self.components[path]
        connect, parameters = dict[str, Any](), dict[str, str]()
        for name, variable in variables.items():
            bindable = [((path, name), Way())]
            for there, way in () if variable.is_source else self.reached((path, name)):
                if not (source := self.variable(there)):
                    bindable.append((there, way))
                elif source.is_source:
                    connect.setdefault(name, []).append(self.add_source(source, there, variable, way))
                    after.add(there[0])
            for there, way in bindable if variable.start is not None else ():
                if found := self.value_at(there):
                    used.add(found[0])
                    parameters[name] = self.bound(found[1], there, way)
        slot = {"fmu": fmu.path.resolve(), "parameters": _with_lists(parameters, variables), "connect": connect}
        if interface := _INTERFACES.get(element.get("implementation")):
            slot["interface"] = interface
        for hint in element.iterfind("{*}Annotations//{*}StepSizeHint"):
            slot["step"] = self.files.number(hint, "value")
        if element.find(f"{{*}}Annotations/{{*}}Annotation[@type='{SAMPLED}']") is not None:
            slot["sampled"] = True
        return slot

    def completed(self, path: str, slot: dict[str, Any]) -> Mapping:
        """With what is known only once all connections are followed."""
        component, read = self.components[path], self.read[path]
        offered = {*component.fmu.variables(component.name, sizes=self.sizes[path]), *read}
        stated = [name for name in component.variables if name in component.restated and name in offered]
        slot["units"] = {
            name: component.variables[name].unit_name for name in stated if self.scenario_knows_unit((path, name))
        }
        if read:
            slot["outputs"] = read
        placed: Mapping = _placed(slot, self.files.place(component.element))
        return placed

    def slots(self) -> dict[str, Mapping]:
        used, after = set[str](), {path: set[str]() for path in self.components}
        slots = {path: self.slot(path, used, after[path]) for path in self.components}
        if unused := [name for name in self.values if name not in used]:
            self.notes.append(f"these bound values fit no parameter, and are ignored: {', '.join(unused[:12])}")
        return {self.components[path].name: self.completed(path, slots[path]) for path in _in_order(after)}

    def experiment(self, root: Element) -> dict[str, float]:
        given = root.find("{*}DefaultExperiment")
        start = 0.0 if given is None else self.files.number(given, "startTime", 0.0)
        found = {"start_time": start, "duration": _DEFAULT_DURATION}
        if given is not None and given.get("stopTime"):
            found["duration"] = self.files.number(given, "stopTime") - start
        else:
            see = option("overrides", "duration")
            self.notes.append(f"the system states no stop time, so it runs {_DEFAULT_DURATION:g} s; see {see}")
        for algorithm in root.iterfind("{*}DefaultExperiment//{*}FixedStepAlgorithm"):
            return found | {"step": self.files.number(algorithm, "baseStepSize")}
        for master in root.iterfind("{*}System/{*}Annotations//{*}FixedStepMaster[@stepSize]"):
            return found | {"step": self.files.number(master, "stepSize")}
        steps = (each.fmu.own_step or 0.0 for each in self.components.values())
        step = min((each for each in steps if each > 0.0), default=_DEFAULT_STEP)
        see = option("overrides", "step")
        self.notes.append(f"the system states no step, so {step * 1e3:g} ms is used; see {see}")
        return found | {"step": step}


def read_ssp(path: Path) -> Ssp:
    """From an .ssp archive, or from an .ssd file with the files it names around it."""
    ssp = Ssp(tempfile.TemporaryDirectory(prefix="jounce-ssp-", ignore_cleanup_errors=True))
    scratch = Path(ssp.scratch.name)
    if archive := unpack_archive(path, scratch / "ssp") if path.suffix.lower() == ".ssp" else None:
        refuse_nested_bomb(path, archive)
        if not (archive / "SystemStructure.ssd").is_file():
            cause = "has no SystemStructure.ssd at its top; pack a folder's files, not the folder"
            raise InputError(cause, Location(path), code="unreadable")
    files = Files(path, archive)
    root = files.read(archive / "SystemStructure.ssd" if archive else path)
    if (system := root.find("{*}System")) is None or not root.get("version", "").startswith(("1.", "2.")):
        raise files.error("is not a system structure description of SSP 1.0 or 2.0", root, code="unreadable")
    reader = _SspReader(files, scratch)
    reader.add_system(system, "")
    reader.join()
    if not reader.components:
        raise files.error("has no components", system)
    description = root.get("description") or system.get("description") or ""
    content = {"description": description, **reader.experiment(root), "match_names": False}
    ssp.document, ssp.notes = _placed(content | {"components": reader.slots()}, Location(path)), reader.notes
    return ssp
