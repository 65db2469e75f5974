"""Reading an SSP 1.0 system as a scenario of users' FMUs. Subsystems are flattened."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fmu_components.core.document import Mapping, text_at
from fmu_components.core.errors import Location
from orchestrator.master.archive import unpack_archive
from orchestrator.master.fmu import Fmu, Terminal
from orchestrator.scenario.ssp_files import Element, Files, Value, bound_values, in_unit_of

MAX_COMPONENTS = 1000
_DEFAULT_STEP, _DEFAULT_DURATION = 0.001, 1.0
_FMU = "application/x-fmu-sharedlibrary"
_INTERFACES = {"CoSimulation": "co_simulation", "ModelExchange": "model_exchange"}
_TRUTH = {"true": 1.0, "false": 0.0, "1": 1.0, "0": 0.0}

Connector = tuple[str, str]
"""The dotted path of a component or system, and the connector's name."""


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
    terminals: dict[str, Terminal]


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


class _Reader:
    def __init__(self, files: Files, scratch: Path) -> None:
        self.files, self.scratch = files, scratch
        self.components: dict[str, _Component] = {}
        self.links: dict[Connector, list[tuple[Connector, Element]]] = defaultdict(list)
        self.system_connectors: dict[str, Connector] = {}
        self.values: dict[str, Value] = {}
        """By full dotted name. A later binding overrides an earlier, and an outer one an inner."""
        self._fmus: dict[Path, Fmu] = {}

    def add_component(self, element: Element, path: str) -> None:
        if (kind := element.get("type", _FMU)) != _FMU:
            raise self.files.error(f"component '{path}' is of type {kind}, and only FMUs are supported", element)
        if len(self.components) >= MAX_COMPONENTS:
            raise self.files.error(f"has more than the limit of {MAX_COMPONENTS} components", element)
        name = re.sub(r"[.*`]", "_", path).strip()
        if any(name.lower() == other.name.lower() for other in self.components.values()):
            raise self.files.error(f"two components are named '{name}'", element)
        if (file := self.files.source(element)) not in self._fmus:
            self._fmus[file] = Fmu(file, self.scratch / f"fmu{len(self._fmus)}")
        self.components[path] = _Component(name, element, self._fmus[file], self._fmus[file].terminals(name))

    def add_system(self, system: Element, path: str) -> None:
        prefix = f"{path}." if path else ""
        for connector in system.iterfind("{*}Connectors/{*}Connector"):
            name = self.files.text(connector, "name")
            self.system_connectors[prefix + name] = path, name
        for element in system.iterfind("{*}Elements/{*}*"):
            inner, kind = prefix + self.files.text(element, "name"), element.tag.rpartition("}")[2]
            if kind == "System":
                self.add_system(element, inner)
            elif kind == "Component":
                self.add_component(element, inner)
                self.values |= bound_values(element, f"{inner}.", self.files, self.components[inner].fmu.folder)
            else:
                raise self.files.error(f"{kind} is not supported", element)
        self.values |= bound_values(system, prefix, self.files, None)
        for connection in system.iterfind("{*}Connections/{*}Connection"):
            start, end = (self.end_of(connection, side, path, prefix) for side in ("start", "end"))
            self.links[start].append((end, connection))
            self.links[end].append((start, connection))

    def end_of(self, connection: Element, side: str, path: str, prefix: str) -> Connector:
        element, name = connection.get(f"{side}Element"), self.files.text(connection, f"{side}Connector")
        owner = path if element is None else prefix + element
        if component := self.components.get(owner):
            terminal = component.terminals.get(name)
            if not terminal or terminal.causality not in ("input", "output", "parameter"):
                raise self.files.error(
                    f"{component.fmu.path.name} has no input, output or parameter '{name}'", connection
                )
            if terminal.pin.type == "String" and terminal.causality != "parameter":
                raise self.files.error(f"{terminal.name} is a String, which cannot be connected", connection)
        elif (owner, name) not in self.system_connectors.values():
            raise self.files.error(f"there is no connector '{name}' on '{owner or 'the system'}'", connection)
        return owner, name

    def reached(self, start: Connector) -> Iterator[tuple[Connector, list[Element]]]:
        """What a connector is joined to, through systems' connectors, with the connections from there to here."""
        seen, ways = {start}, [(start, list[Element]())]
        for here, way in ways:
            for there, connection in self.links[here]:
                if there not in seen:
                    seen.add(there)
                    yield there, [connection, *way]
                    ways += [] if there[0] in self.components else [(there, [connection, *way])]

    def transformation(self, way: list[Element]) -> dict[str, Any]:
        factor, offset, mapping = 1.0, 0.0, list[tuple[float, float]]()
        for change in (each for connection in way for each in connection.iterfind("{*}*")):
            kind = change.tag.rpartition("}")[2]
            if kind == "LinearTransformation":
                more = self.files.number(change, "factor", 1.0)
                factor, offset = more * factor, more * offset + self.files.number(change, "offset", 0.0)
            elif kind.endswith("MappingTransformation"):
                if kind.startswith("Enumeration") or mapping:
                    raise self.files.error("only one Boolean or Integer mapping on a connection is supported", change)
                for entry in change.iterfind("{*}MapEntry"):
                    a, b = (_TRUTH.get(entry.get(key)) for key in ("source", "target"))
                    mapping.append(
                        (
                            self.files.number(entry, "source") if a is None else a,
                            self.files.number(entry, "target") if b is None else b,
                        )
                    )
        converts = not any(_TRUTH.get(connection.get("suppressUnitConversion")) for connection in way)
        wanted = {"factor": factor, "offset": offset, "map": mapping, "convert_units": converts}
        return {key: value for (key, value), plain in zip(wanted.items(), (1.0, 0.0, [], True)) if value != plain}

    def slot(self, path: str, used: set[str], after: set[str]) -> Mapping:
        """Adds to `used` the names of the values that it takes, and to `after` the components that feed it."""
        _, element, fmu, terminals = self.components[path]
        connect, parameters, units = dict[str, Any](), dict[str, Any](), dict[str, str]()
        for connector in element.iterfind("{*}Connectors/{*}Connector/{*}Real[@unit]"):
            if (terminal := terminals.get(connector.getparent().get("name"))) and not terminal.unit:
                units[terminal.variable] = connector.get("unit")
        for name, terminal in terminals.items():
            candidates: list[tuple[str, list[Element]]] = [(f"{path}.{name}", [])]
            for (owner, connector), way in self.reached((path, name)) if terminal.causality != "output" else ():
                if owner not in self.components:
                    candidates.append((f"{owner}.{connector}".lstrip("."), way))
                elif (source := self.components[owner].terminals[connector]).causality == "output":
                    if terminal.causality != "input":
                        raise self.files.error(f"the output {source.name} cannot drive a parameter", way[-1])
                    tie = {"signal": source.name, **self.transformation(way)}
                    connect.setdefault(name, []).append(_placed(tie, self.files.place(way[-1])))
                    after.add(owner)
            for key, way in candidates if terminal.start is not None and terminal.causality != "constant" else ():
                if key in self.values:
                    used.add(key)
                    value, change = in_unit_of(self.values[key], terminal, units.get(name)), self.transformation(way)
                    if change.keys() & {"factor", "offset"} and terminal.pin.type == "Real":
                        value = repr(float(value) * change.get("factor", 1.0) + change.get("offset", 0.0))
                    parameters[name] = text_at(value, self.values[key].where)
        slot = {"fmu": fmu.path.resolve(), "parameters": parameters, "units": units, "connect": connect}
        if interface := _INTERFACES.get(element.get("implementation")):
            slot["interface"] = interface
        for hint in element.iterfind("{*}Annotations//{*}StepSizeHint"):
            slot["step"] = self.files.number(hint, "value")
        placed: Mapping = _placed(slot, self.files.place(element))
        return placed

    def slots(self, notes: list[str]) -> dict[str, Mapping]:
        """Each component after those that feed it. Within a loop they stay as listed."""
        used, after = set[str](), {path: set[str]() for path in self.components}
        waiting, ordered = {path: self.slot(path, used, after[path]) for path in self.components}, {}
        while waiting:
            path = next((each for each in waiting if not (after[each] - {each}) & waiting.keys()), next(iter(waiting)))
            ordered[self.components[path].name] = waiting.pop(path)
        if unused := [name for name in self.values if name not in used]:
            notes.append(f"these bound values fit no parameter, and are ignored: {', '.join(unused[:12])}")
        return ordered

    def experiment(self, root: Element, notes: list[str]) -> dict[str, float]:
        given = root.find("{*}DefaultExperiment")
        start = 0.0 if given is None else self.files.number(given, "startTime", 0.0)
        found = {"start_time": start, "duration": _DEFAULT_DURATION}
        if given is not None and given.get("stopTime"):
            found["duration"] = self.files.number(given, "stopTime") - start
        else:
            notes.append(f"the system states no stop time, so it runs for {_DEFAULT_DURATION:g} s; see --set duration")
        for algorithm in root.iterfind("{*}DefaultExperiment//{*}FixedStepAlgorithm"):
            return found | {"step": self.files.number(algorithm, "baseStepSize")}
        experiments = filter(None, (each.fmu.description.defaultExperiment for each in self.components.values()))
        step = min(
            (float(each.stepSize) for each in experiments if float(each.stepSize or 0.0) > 0.0), default=_DEFAULT_STEP
        )
        notes.append(f"the system states no step, so {step * 1e3:g} ms is used; see --set step")
        return found | {"step": step}


def read_ssp(path: Path) -> Ssp:
    """From an .ssp archive, or from an .ssd file with the files it names around it."""
    ssp = Ssp(tempfile.TemporaryDirectory(prefix="jounce-ssp-", ignore_cleanup_errors=True))
    scratch = Path(ssp.scratch.name)
    archive = unpack_archive(path, scratch / "ssp") if path.suffix.lower() == ".ssp" else None
    files = Files(path, archive)
    root = files.read(archive / "SystemStructure.ssd" if archive else path)
    if (system := root.find("{*}System")) is None or not root.get("version", "").startswith("1."):
        raise files.error("is not a system structure description of SSP 1.0", root)
    reader = _Reader(files, scratch)
    reader.add_system(system, "")
    if not reader.components:
        raise files.error("has no components", system)
    description = root.get("description") or system.get("description") or ""
    content = {"description": description, **reader.experiment(root, ssp.notes), "match_names": False}
    ssp.document = _placed(content | {"components": reader.slots(ssp.notes)}, Location(path))
    return ssp
