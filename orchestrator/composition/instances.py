"""From a part and its FMU to an instance: its units, parameters, rate and connections. Problems are collected."""

import math
from dataclasses import replace

from fmu_components.core.errors import InputError, unknown_name
from fmu_components.export.platforms import Platform
from fmu_components.reading.document import Mapping
from fmu_components.reading.schema import validated
from fmu_components.vehicle.model import Stage
from orchestrator.arguments import announce
from orchestrator.composition.components import PreparedInstance
from orchestrator.composition.fmi_parameters import check_parameters, declared_variables
from orchestrator.master.compiling import compile_missing
from orchestrator.master.fmi_units import unit_named
from orchestrator.master.fmu import Fmu, InstanceVariable
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.slots import MIN_TOLERANCE, ConnectionSpec, OwnSlot, has_any, leaves
from orchestrator.wiring.instance import Connection, Instance, elements_of, look_up, matches_to_set

MAX_SUBSTEPS = 100_000
TOLERANCE = 1e-6
"""Of model exchange, by default."""
_SAMPLED = (Stage.DRIVER, Stage.SENSORS, Stage.CONTROLLERS, Stage.FORCES)
"""Controls, and the force elements, which give the load for the step ahead."""


class _Maker:
    def __init__(self, part: PreparedInstance, fmu: Fmu, scenario: Scenario, problems: list[InputError]) -> None:
        self.part, self.slot, self.scenario, self.problems = part, part.slot, scenario, problems
        self.instance = Instance(part.name, fmu, fmu.variables(part.name), part.scope, part.prefix)

    def problem(self, cause: str, *keys: str) -> None:
        self.problems.append(self.slot.error(cause, *keys))

    def named(self, pattern: str, names: list[str], what: str, *keys: str) -> list[tuple[str, str]]:
        """The name of an array stands for its elements."""
        found = matches_to_set(pattern, names)
        found = found or [(name, ",".join(map(str, at))) for at, name in elements_of(pattern, names).items()]
        if not found and not self.refuse_left_out(pattern, *keys):
            cause = f"{self.part.name} has no {what} '{pattern}'"
            self.problems.append(unknown_name(cause, pattern, names, self.slot.where(*keys)))
        return found

    def refuse_left_out(self, name: str, *keys: str) -> bool:
        if cause := look_up(name, self.instance.fmu.left_out):
            self.problem(f"{self.part.name}.{name} cannot be set or read: {cause}", *keys)
        return bool(cause)

    def size_arrays(self) -> None:
        """By the structural parameters that the scenario sets. Their problems are told with the other parameters'."""
        instance = self.instance
        structural = {
            name: each for name, each in instance.variables.items() if each.causality == "structuralParameter"
        }
        if not structural:
            return
        for name, value in check_parameters(self.part.name, self.slot, structural).values.items():
            if structural[name].reference.type == "UInt64" and not structural[name].array:
                instance.sizes[structural[name].reference.number] = int(value)
        instance.variables = instance.fmu.variables(self.part.name, sizes=instance.sizes)

    def choose_interface(self, slot: OwnSlot, platforms: list[Platform]) -> None:
        instance, description = self.instance, self.instance.fmu.description
        instance.is_model_exchange = not description.coSimulation
        if slot.interface and not (description.coSimulation and description.modelExchange):
            if (slot.interface == "model_exchange") != instance.is_model_exchange:
                self.problem(f"{instance.fmu.path.name} does not offer {slot.interface}", "interface")
        elif slot.interface:
            instance.is_model_exchange = slot.interface == "model_exchange"
        for platform in platforms if slot.fmu else ():
            compile_missing(instance.fmu, instance.identifier, platform, announce)
            if cause := instance.fmu.missing_binary(instance.identifier, platform):
                self.problem(cause, "fmu")

    def choose_tolerance(self, slot: OwnSlot) -> None:
        """The FMU's own counts if it is the tighter. A looser one is meant for a solver that seldom starts again."""
        instance = self.instance
        instance.tolerance = slot.tolerance
        if slot.solver and not instance.is_model_exchange:
            cause = f"{instance.fmu.path.name} runs as co-simulation, with its own solver"
            self.problem(f"{cause}; `solver` goes with `interface: model_exchange`", "solver")
        if instance.is_model_exchange and slot.solver != "fixed_step" and not slot.tolerance:
            text = getattr(instance.fmu.description.defaultExperiment, "tolerance", None)
            try:
                stated = float(text or TOLERANCE)
            except ValueError:
                raise InputError(f"is corrupt: its tolerance '{text}' is no number", instance.fmu.where) from None
            instance.tolerance = max(stated, MIN_TOLERANCE) if 0.0 < stated < TOLERANCE else TOLERANCE

    def widen_interface(self, slot: OwnSlot) -> None:
        """What `outputs` lists becomes an output, and a parameter that `connect` names becomes an input."""
        variables, sizes = self.instance.variables, self.instance.sizes
        declared = self.instance.fmu.variables(self.part.name, everything=True, sizes=sizes) if slot.outputs else {}
        readable = [name for name, each in declared.items() if each.is_source and each.reference.type != "String"]
        for pattern in slot.outputs or ():
            for name, _ in self.named(pattern, readable, "local variable or calculated parameter", "outputs"):
                variables[name] = declared[name].used_as("output")
        arrays = {each.array for each in self.instance.signals("output") if each.array and each.declared}
        for name, each in declared.items():
            if each.array in arrays:  # it is read whole, and in order
                listed = variables.pop(name, each)
                variables[name] = listed if listed.declared else replace(each.used_as("output"), mark="Unrecorded")
        keys = {".".join(path) for path, _ in leaves(slot.connect, has_any("signal"))} if slot.fmu else set()
        for each in self.instance.signals("parameter"):
            if each.local_name in keys or (each.array and {each.array.name, f"{each.array.name}[*]"} & keys):
                variables[each.local_name] = each.used_as("input")

    def state_units(self, slot: OwnSlot) -> None:
        variables = self.instance.variables
        for path, given in leaves(slot.units):
            if not isinstance(given, str) or not (unit := unit_named(given)):
                self.problem(f"{'.'.join(path)}: expected a unit", "units", *path)
                continue
            for name, _ in self.named(".".join(path), list(variables), "variable", "units", *path):
                variables[name] = variables[name].in_unit(str(given), unit)

    def read_connections(self, slot: OwnSlot) -> None:
        names = [each.local_name for causality in ("input", "output") for each in self.instance.signals(causality)]
        corners, connections = self.scenario.corners(), dict[str, list[Connection]]()
        for path, given in leaves(slot.connect, has_any("signal")):
            where, pattern = slot.where("connect", *path), ".".join(path)
            sections = [
                each if isinstance(each, dict) else Mapping(where, {"signal": each})
                for each in (given if isinstance(given, list) else [given])
            ]
            specs = [validated(ConnectionSpec, section) for section in sections]  # type: ignore[arg-type]
            for name, star in self.named(pattern, names, "input or output", "connect", *path):
                corner = corners[int(star) - 1] if star.isdecimal() and 0 < int(star) <= len(corners) else star
                if star == "0" and corners and any("*" in spec.signal.replace("[*]", "") for spec in specs):
                    self.problem(
                        f"{name}: corners count from 1, so connect each of these by its name", "connect", *path
                    )
                connections[name] = []
                for spec in specs:
                    is_whole = "*" not in pattern + spec.signal and star != "*"
                    other = f"{spec.signal}[*]" if is_whole else spec.signal
                    other = other.replace("[*]", f"[{star}]").replace("*", corner)
                    signal = None if spec.signal.lower() == "none" else other
                    conversion = spec.factor, spec.offset, spec.convert_units, tuple(spec.map)
                    connections[name].append(Connection(name, signal, where, *conversion))
        self.instance.connections = [connection for each in connections.values() for connection in each]
        for name, each in connections.items():
            variable = self.instance.variables[name]
            if variable.reference.type.endswith("Int64") and not any(connection.other for connection in each):
                self.instance.variables[name] = replace(variable, mark="Unrecorded")  # it may pass 2^53

    def find_built_in_signals(self) -> None:
        if built_in := self.part.built_in_interface:
            self.instance.built_in_signals = declared_variables(self.part.name, built_in, "output")

    def set_parameters(self) -> None:
        instance, variables = self.instance, self.instance.variables
        for name, number in self.part.derived_parameters.items() if instance.fmu.is_ours else ():
            if (offered := variables.get(name)) and offered.causality == "parameter":
                instance.values[name] = number / (offered.unit.factor if offered.unit else 1.0)
        checked = check_parameters(self.part.name, self.slot, variables, instance.fmu.left_out)
        instance.values |= checked.values
        instance.bare = checked.bare
        self.problems += checked.problems

    def narrow_ranges(self) -> None:
        variables = self.instance.variables
        for name, allowed in self.part.ranges.items():
            variables[name] = replace(variables[name], minimum=allowed.minimum, maximum=allowed.maximum)

    def is_sampled(self, sample_time: InstanceVariable | None) -> bool:
        """Whether its outputs act as soon as it has read its inputs."""
        if isinstance(self.slot, OwnSlot) and self.slot.sampled is not None:
            return self.slot.sampled
        return sample_time is not None or (self.part.stage in _SAMPLED and self.part.built_in_interface is not None)

    def set_rate(self) -> None:
        """By `step`; else by a Jounce component's `sample_time`, or the step of an FMU that takes no other."""
        instance, step = self.instance, self.scenario.spec.step
        period, where, key = step, self.scenario.spec.where("step"), "step"
        sample_time = look_up("sample_time", instance.variables) if instance.fmu.is_ours else None
        fixed = not instance.is_model_exchange and not instance.interface.canHandleVariableCommunicationStepSize
        if isinstance(self.slot, OwnSlot) and self.slot.step:
            period, where = self.slot.step, self.slot.where("step")
        elif sample_time and sample_time.causality == "parameter":
            period = float(instance.values.get(sample_time.local_name, sample_time.start or 0.0))
            period, key = period * (sample_time.unit.factor if sample_time.unit else 1.0), "parameters.sample_time"
            where = self.slot.where("parameters", "sample_time") if sample_time.local_name in instance.values else where
        elif fixed and instance.fmu.own_step:
            period, where = instance.fmu.own_step, instance.where
        ratio = max(period / step, step / period) if period > 0.0 else math.inf
        if ratio <= (MAX_SUBSTEPS if period < step else 1e12) and math.isclose(round(ratio), ratio, rel_tol=1e-9):
            instance.every, instance.substeps = (round(ratio), 1) if period > step else (1, round(ratio))
            instance.delay = 0 if self.is_sampled(sample_time) else instance.every - 1
            return
        whole = f"multiple or divisor (by up to {MAX_SUBSTEPS})" if period < step else "multiple"
        cause = f"{instance.name} samples every {period * 1e3:g} ms, which is not a whole {whole}"
        cause += f" of the step of {step * 1e3:g} ms"
        self.problems.append(InputError(f"{cause}; change the step or {instance.key}.{key}", where, subject=key))


def make_instance(
    part: PreparedInstance, fmu: Fmu, scenario: Scenario, platforms: list[Platform], problems: list[InputError]
) -> Instance:
    """`platforms` are those for which a user's FMU must have binaries."""
    maker = _Maker(part, fmu, scenario, problems)
    if isinstance(slot := part.slot, OwnSlot):
        maker.instance.where = slot.where("fmu" if slot.fmu else "python")
        maker.choose_interface(slot, platforms)
        maker.choose_tolerance(slot)
        maker.size_arrays()
        maker.widen_interface(slot)
        maker.state_units(slot)
        maker.read_connections(slot)
        maker.find_built_in_signals()
    maker.instance.connections += [Connection(name, None) for name in part.unconnected]
    maker.instance.connections += [Connection(name, port) for name, port in part.ports.items()]
    maker.instance.serves = part.serves and part.prefix + part.serves
    maker.narrow_ranges()
    maker.set_parameters()
    maker.set_rate()
    return maker.instance
