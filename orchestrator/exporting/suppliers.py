"""Suppliers' FMUs as members of the whole-vehicle FMU: their data for suppliers.c, and their files."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from fmu_components.assembly import suppliers
from fmu_components.assembly.suppliers import Call, StartValue, SupplierData
from fmu_components.export.blueprint import Inside
from fmu_components.export.platforms import Platform
from fmu_components.network.foreign import RETURNED_EARLY
from orchestrator.master.calls import DISCARD, ERROR
from orchestrator.master.fmu import Fmu, InstanceVariable
from orchestrator.master.groups import ValueReference, c_type, function_name, groups_of, symbol, type_name
from orchestrator.master.plan import ScheduledInstance
from orchestrator.wiring.connections import Wiring
from orchestrator.wiring.instance import Instance

FAILURES = {
    DISCARD: "it could not complete the step",
    ERROR: "it returned an error",
    ERROR + 1: "it returned a fatal error",
    RETURNED_EARLY: "it keeps returning before the end of its step, although early return is not allowed",
}


def _text(words: str) -> bytes:
    return words.encode() + b"\0"


def _start_values(member: ScheduledInstance) -> Iterator[StartValue]:
    """An array is set whole, so the elements that are not given keep their own start values."""
    by_mode = {
        suppliers.CONFIGURING: member.structural_values,
        suppliers.INSTANTIATED: member.values,
        suppliers.INITIALIZING: member.input_values,
    }
    for mode, given in by_mode.items():
        known = member.element_starts | given
        for first in dict.fromkeys(reference._replace(element=0) for reference in given):
            values = [known[each] for each in first.whole_array()]
            if first.type == "String":
                packed = b"".join(_text(str(each)) for each in values)
            else:
                numbers = [first.with_sign(each) for each in values if not isinstance(each, str)]
                packed = np.array(numbers, c_type(first.type, member.version)).tobytes()
            setter = symbol("Set" + type_name(first.type, member.version), member.version, member.identifier)
            yield StartValue(
                mode=mode,
                function=_text(setter),
                reference=first.number,
                count=first.size,
                is_text=first.type == "String",
                values=packed,
            )


def _calls(member: ScheduledInstance, verb: str, references: list[ValueReference]) -> list[Call]:
    return [
        Call(function=_text(symbol(function_name(verb, group), member.version, member.identifier)), group=group)
        for group in groups_of(references, member.version, member.fixed if verb == "Set" else ())
    ]


def _offered_parameters(instance: Instance, wiring: Wiring) -> dict[InstanceVariable, float]:
    """The scalar numbers that nothing drives, each under one of its aliases."""
    offered: dict[ValueReference, tuple[InstanceVariable, float]] = {}
    given = {instance.variables[name].reference: value for name, value in instance.values.items()}
    for each in instance.signals("parameter"):
        start = given.get(each.reference, each.start_value)
        is_number = isinstance(start, int | float) and math.isfinite(start) and float(start) == start
        is_scheduled = instance.fmu.is_ours and each.local_name == "sample_time"
        if start is not None and is_number and not (each.array or is_scheduled or each in wiring.feeds):
            offered.setdefault(each.reference.without_sign(), (each, float(start)))
    return dict(offered.values())


def folders_of(instances: list[Instance]) -> dict[Fmu, str]:
    """Below the resources. An FMU that allows one instance in a process has been opened again for each."""
    distinct = dict.fromkeys(each.fmu for each in instances)
    return {fmu: f"suppliers/{number}" for number, fmu in enumerate(distinct, 1)}


def supplier_of(
    instance: Instance, member: ScheduledInstance, wiring: Wiring, folder: str, start: float
) -> tuple[SupplierData, list[InstanceVariable]]:
    """With the parameters that the importer may set."""
    parameters = _offered_parameters(instance, wiring)
    data = SupplierData(
        name=_text(instance.name),
        folder=_text(folder),
        identifier=_text(member.identifier),
        guid=_text(member.guid),
        version=member.version,
        initializes_once=member.initializes_once,
        tolerance=member.tolerance or 0.0,
        start_time=start,
        log_categories=[_text(name) for name in member.log_categories],
        start_values=list(_start_values(member)),
        inputs=_calls(member, "Set", list(member.sources)),
        outputs=_calls(member, "Get", member.outputs),
        parameters=[call for each in parameters for call in _calls(member, "Set", [each.reference])],
        parameter_starts=list(parameters.values()),
    )
    return data, list(parameters)


def _files_of(fmu: Fmu, platforms: Sequence[Platform]) -> dict[str, bytes]:
    """All that the FMU holds but its sources and the binaries of other platforms."""
    root = fmu.folder
    wanted = {folder for platform in platforms for fmi in (2, 3) for folder in platform.folders(fmi)}
    files = {}
    for path in sorted(root.rglob("*")):
        top, *below = path.relative_to(root).parts
        is_other_platform = top == "binaries" and len(below) > 1 and below[0] not in wanted
        if path.is_file() and top != "sources" and not is_other_platform:
            files[path.relative_to(root).as_posix()] = path.read_bytes()
    return files


def inside_of(instances: list[Instance], platforms: Sequence[Platform]) -> Inside:
    resources: dict[str, bytes] = {}
    for fmu, folder in folders_of(instances).items():
        resources |= {f"{folder}/{name}": content for name, content in _files_of(fmu, platforms).items()}
    interfaces = [each.interface for each in instances]
    return Inside(
        resources,
        saves_states=all(each.canGetAndSetFMUstate and each.canSerializeFMUstate for each in interfaces),
        is_once_per_process=any(each.canBeInstantiatedOnlyOncePerProcess for each in interfaces),
        needs_tool=any(each.needsExecutionTool for each in interfaces),
    )
