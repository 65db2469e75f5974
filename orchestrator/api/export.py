"""Exporting a scenario as one FMU, as an SSP, or as an FMU for each kind of component."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from fmu_components.core.component import Prepared
from fmu_components.core.errors import InputError, Location, unknown_name
from fmu_components.export.blueprint import Blueprint
from fmu_components.export.c_source.folder import refuse_as_sources
from fmu_components.export.kind import CO_SIMULATION, INTERFACES, MODEL_EXCHANGE, FmuKind
from fmu_components.export.native import build_missing
from fmu_components.export.package import is_our_archive, native_fmu, write_archive
from fmu_components.export.platforms import PLATFORMS, Platform, host
from fmu_components.reading.document import Reference
from fmu_components.reading.options import at_option
from orchestrator.api.table import Table
from orchestrator.arguments import FileName, Names, announce, listed, path_of, text_of, whole_number
from orchestrator.composition.fmus import fmu_members, libraries, refuse_python_as
from orchestrator.composition.system import System, temporary_system
from orchestrator.exporting.continuous import (
    component_blueprints,
    plant_blueprint,
    refuse_all_stepped,
    with_damped_joints,
)
from orchestrator.exporting.cutting import Cut, cut
from orchestrator.exporting.refusals import Request
from orchestrator.exporting.ssp import open_inputs, ssp_members
from orchestrator.exporting.whole import plain_name, whole_blueprint
from orchestrator.master.compiling import compile_missing
from orchestrator.results.saving import replacing
from orchestrator.scenario.loading import Overrides, Scenario, as_assignments, load_scenario


def _refuse_to_replace(path: Path) -> None:
    if path.exists() and not is_our_archive(path):
        raise InputError("exists and was not made by Jounce, so it is not overwritten", Location(path))


def _write(path: Path, members: dict[str, bytes]) -> None:
    """An earlier export is replaced whole or not at all."""
    _refuse_to_replace(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            write_archive(scratch, members)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Location(path)) from error


def _folders(platforms: list[Platform]) -> str:
    return ", ".join(platform.folder for platform in platforms)


def _groups(names: list[str], most: int = 12) -> str:
    """A long list of names by their first parts."""
    groups = [name.partition(".")[0] for name in names]
    counted = (f"{group} ({groups.count(group)})" for group in dict.fromkeys(groups))
    return ", ".join(names if len(names) <= most else counted) or "none"


@dataclass(kw_only=True, repr=False, eq=False)
class Export(Table):
    """A row for each input, output and parameter of the FMU, or of the components of the SSP."""

    path: Path
    step: float
    """In s."""
    platforms: list[str]


_CAUSALITIES = ("input", "output", "parameter")
_Content = tuple[dict[str, bytes], float, list[Sequence[Any]], list[str]]
"""The archive's members, the step, the rows, and the lines that sum them up."""


def _platforms(given: Names) -> list[Platform]:
    """Each may be a list with commas. None gives this machine's."""
    names = [name.strip().lower() for each in listed(given, "platforms") for name in each.split(",")]
    for name in names:
        if name not in (*PLATFORMS, "all"):
            raise unknown_name(f"'{name}' is not known", name, [*PLATFORMS, "all"], at_option("platforms"))
    return [each for name, each in PLATFORMS.items() if name in names or "all" in names] or [host()]


def fmu_kind(fmi: int, interface: str, sources: bool) -> FmuKind:
    name = text_of(interface, "interface").lower().replace("-", "_")
    if name not in INTERFACES:
        raise unknown_name(f"'{interface}' is not known", name, INTERFACES, at_option("interface"))
    return FmuKind(whole_number(fmi, "fmi", 2, 3), name, bool(sources))


def _ready_binaries(kept: Cut, platforms: list[Platform]) -> None:
    """Those of the suppliers' FMUs."""
    for part, instance in zip(kept.parts, kept.instances):
        for platform in platforms if isinstance(part.source, Path) else ():
            compile_missing(instance.fmu, instance.identifier, platform, announce)
            if cause := instance.fmu.missing_binary(instance.identifier, platform):
                raise InputError(cause, instance.where)


def _as_fmu(blueprint: Blueprint, platforms: list[Platform]) -> _Content:
    refuse_as_sources(blueprint)
    build_missing([blueprint.library], platforms, announce)
    variables = [each for each in blueprint.variables if each.causality in _CAUSALITIES]
    names = {causality: [each.name for each in variables if each.causality == causality] for causality in _CAUSALITIES}
    lines = [f"{causality.capitalize()}s: {_groups(each)}" for causality, each in names.items()]
    if blueprint.kind.interface == MODEL_EXCHANGE:
        lines[0] = f"Inputs: {_groups(names['input'], most=40)}"
    rows: list[Sequence[Any]] = [(each.name, each.causality, each.declared.unit) for each in variables]
    return native_fmu(blueprint, platforms), blueprint.step, rows, lines


def _as_ssp(system: System, kept: Cut, platforms: list[Platform], kind: FmuKind) -> _Content:
    _ready_binaries(kept, platforms)
    build_missing(libraries(kept.parts, system.scenario, kind), platforms, announce)
    members, step = ssp_members(system, kept, platforms, kind, announce)
    variables = (each for instance in kept.instances for each in instance.variables.values())
    rows = [(each.name, each.causality, each.unit_name) for each in variables if each.causality in _CAUSALITIES]
    lines = [f"Components: {', '.join(instance.name for instance in kept.instances)}"]
    if unconnected := open_inputs(kept):
        lines.append(f"Unconnected until you wire them: {_groups(unconnected)}")
    return members, step, [*rows], lines


def export(
    scenario: Reference,
    overrides: Overrides = None,
    *,
    out: FileName,
    without: Names = (),
    expose: Names = (),
    platforms: Names = (),
    fmi: int = 2,
    interface: str = CO_SIMULATION,
    sources: bool = False,
) -> Export:
    """Write a scenario to `out`: as one FMU if that ends in .fmu, or as a system if in .ssp.

    The components in `without` are left out and their ports exposed, as are the inputs in `expose`. `platforms` are
    linux64, win64, darwin64, aarch64-linux or all; the default is this machine. `fmi` is 2 or 3, and `interface` is
    co_simulation or model_exchange. With `sources` the FMUs hold their C code. Only an earlier export is replaced.
    """
    path, targets, kind = path_of(out, "out"), _platforms(platforms), fmu_kind(fmi, interface, sources)
    without, expose = listed(without, "without"), listed(expose, "expose")
    suffix = path.suffix.lower()
    if suffix not in (".fmu", ".ssp"):
        raise InputError("the name must end in .fmu, for one FMU, or in .ssp", at_option("out"))
    if expose and suffix == ".ssp":
        raise InputError("goes with an .fmu; in an SSP every input can be connected", at_option("expose"))
    if kind.interface == MODEL_EXCHANGE and suffix == ".ssp":
        cause = "model exchange gives one .fmu of the plant; build_fmus.py gives its components alone"
        raise InputError(cause, at_option("interface"))
    _refuse_to_replace(path)
    loaded = load_scenario(scenario, as_assignments(overrides))
    if loaded.spec.flavour == "python" and suffix == ".fmu":
        cause = "one FMU of a whole system is always native; export an .ssp, or use build_fmus.py"
        raise InputError(cause, at_option("flavour"))
    if kind.interface == MODEL_EXCHANGE:
        loaded = with_damped_joints(loaded)
    identifier = plain_name(re.sub(r"[.\[\]]", "_", path.stem))
    request = Request(loaded, kind, targets, without, is_one_fmu=suffix == ".fmu")
    with temporary_system(loaded, to_run=False, check=request.refuse) as system:
        notes = list(system.notes)
        if kind.interface == MODEL_EXCHANGE:
            blueprint, left_out = plant_blueprint(system, without, expose, identifier)
            members, step, rows, lines = _as_fmu(blueprint.as_kind(kind), targets)
            notes, manner = [*left_out, *notes], f"with {len(blueprint.nominals)} continuous states"
        else:
            kept = cut(system, without, expose)
            if suffix == ".fmu":
                _ready_binaries(kept, targets)
                blueprint = whole_blueprint(system, kept, identifier, targets)
                members, step, rows, lines = _as_fmu(blueprint.as_kind(kind), targets)
            else:
                members, step, rows, lines = _as_ssp(system, kept, targets, kind)
            manner = f"with a step of {step * 1e3:g} ms"
    _write(path, members)
    return Export(
        columns=["variable", "causality", "unit"],
        rows=rows,
        notes=notes,
        _display=[f"{path}: for {_folders(targets)}, {manner}", *lines],
        path=path,
        step=step,
        platforms=[each.folder for each in targets],
    )


def _continuous_components(scenario: Scenario, folder: Path, platforms: list[Platform], kind: FmuKind) -> Iterator[str]:
    with temporary_system(scenario, to_run=False, check=partial(refuse_all_stepped, scenario=scenario)) as system:
        blueprints, left_out = component_blueprints(system)
    blueprints = [each.as_kind(kind) for each in blueprints]
    for blueprint in blueprints:
        refuse_as_sources(blueprint)
    build_missing([each.library for each in blueprints], platforms, announce)
    for blueprint in blueprints:
        path = folder / f"{blueprint.identifier}.fmu"
        _write(path, native_fmu(blueprint, platforms))
        yield f"{path}: for {_folders(platforms)}"
    if left_out:
        yield f"Left out, since they have no continuous form: {', '.join(left_out)}"


def export_components(
    scenario: str, assignments: list[str], folder: Path, platform_names: list[str], kind: FmuKind
) -> Iterator[str]:
    """One FMU of each kind, with the data and parameters of its first instance. Gives a line about each.

    Users' .fmu files are left alone.
    """
    platforms, written = _platforms(platform_names), set[str]()
    loaded = load_scenario(scenario, assignments)
    if kind.interface == MODEL_EXCHANGE:
        yield from _continuous_components(with_damped_joints(loaded), folder, platforms, kind)
        return
    with temporary_system(loaded, to_run=False, check=partial(refuse_python_as, kind, scenario=loaded)) as system:
        build_missing(libraries(system.parts, system.scenario, kind), platforms, announce)
        for part, instance in zip(system.parts, system.instances):
            if isinstance(part.source, Path) or instance.identifier in written:
                continue
            written.add(instance.identifier)
            values = instance.values if isinstance(part.source, Prepared) else {}
            starts = {name: float(value) for name, value in values.items()}
            path = folder / f"{instance.identifier}.fmu"
            _write(path, fmu_members(part, system.scenario, platforms, starts, portable=True, alone=True, kind=kind))
            yield f"{path}: for {_folders(platforms)}"
