"""From a scenario's parts to FMUs: packed, and opened in a folder."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from fmu_components.core.component import Prepared
from fmu_components.export.blueprint import blueprint_of
from fmu_components.export.kind import DEFAULT_KIND, FmuKind
from fmu_components.export.lanes import lanes_library
from fmu_components.export.native import Library, component_library
from fmu_components.export.package import native_fmu, write_archive, write_files
from fmu_components.export.platforms import Platform, host, this_machine
from fmu_components.export.python_flavour import python_fmu, pythonfmu_class_fmu
from fmu_components.export.unconnected import Fallback, of_component
from fmu_components.registry import IN_LANES
from orchestrator.composition.components import NotImportedFile, PreparedInstance
from orchestrator.composition.memo import Recent, fingerprint
from orchestrator.master.fmu import Fmu
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.own import naming_on_interrupt
from orchestrator.scenario.slots import OwnSlot

_built_in_library: Callable[[type, FmuKind], Library] = cache(component_library)
"""Only a user's sources can change while the process lives."""
_lanes_library: Callable[[type], Library] = cache(lanes_library)
OPENED = Recent[tuple[dict[str, bytes], Fmu]](32_000_000)
"""The members of built-in FMUs, by the fingerprint of their data. Sizes are in bytes."""
_DESCRIBED = 10
"""About how much more memory a description takes than its XML."""


def is_native(part: PreparedInstance, scenario: Scenario) -> bool:
    """Whether it is a Jounce component that gets compiled."""
    return isinstance(part.source, Prepared) and (part.slot.flavour or scenario.spec.flavour) == "native"


def is_built_in(part: PreparedInstance, scenario: Scenario) -> bool:
    """Whether it is one of Jounce's own, and compiled."""
    return is_native(part, scenario) and not isinstance(part.slot, OwnSlot)


def refuse_python_as(kind: FmuKind, parts: list[PreparedInstance], scenario: Scenario) -> None:
    """What runs Python is packed by pythonfmu, which makes only the default kind."""
    for part in parts if kind != DEFAULT_KIND else ():
        if not isinstance(part.source, Path) and not is_native(part, scenario):
            cause = f"{part.name} runs Python, and so can only be an FMU for {DEFAULT_KIND} without C sources"
            raise part.slot.error(f"{cause}; export that kind, or make it a compiled Jounce component")


def _library(part: PreparedInstance, kind: FmuKind, *, portable: bool) -> Library:
    """Only Jounce's master steps instances in lanes, so an FMU for other tools is built without."""
    assert isinstance(part.source, Prepared)
    component = type(part.source.component)
    if isinstance(part.slot, OwnSlot):
        return component_library(component, kind)
    return _lanes_library(component) if component in IN_LANES and not portable else _built_in_library(component, kind)


def libraries(
    parts: list[PreparedInstance], scenario: Scenario, kind: FmuKind = DEFAULT_KIND, *, portable: bool = True
) -> list[Library]:
    """The slowest to build first."""
    return [_library(part, kind, portable=portable) for part in reversed(parts) if is_native(part, scenario)]


def fmu_members(
    part: PreparedInstance,
    scenario: Scenario,
    platforms: list[Platform],
    starts: dict[str, float],
    *,
    portable: bool,
    alone: bool = False,
    fallbacks: Sequence[Fallback] = (),
    kind: FmuKind = DEFAULT_KIND,
) -> dict[str, bytes]:
    """The content of the FMU of a part that is not an .fmu file already.

    If it is `alone`, its wiring is unknown and every input has its fallback. Otherwise it has these `fallbacks`.
    """
    assert not isinstance(part.source, NotImportedFile)
    if not isinstance(part.source, Prepared):
        with naming_on_interrupt(part.name):
            return pythonfmu_class_fmu(part.source, platforms, portable=portable)
    blueprint = blueprint_of(part.source).as_kind(kind)
    blueprint = blueprint.with_starts(starts) if starts else blueprint
    blueprint = replace(blueprint, fallbacks=of_component(blueprint.variables) if alone else list(fallbacks))
    if not is_native(part, scenario):
        return python_fmu(blueprint, platforms, portable=portable)
    blueprint = replace(blueprint, library=_library(part, kind, portable=portable))
    return native_fmu(blueprint, platforms, documented=portable)


def _pack_and_open(part: PreparedInstance, scenario: Scenario, folder: Path) -> Fmu:
    platform = this_machine() if is_native(part, scenario) else host()
    members = fmu_members(part, scenario, [platform], {}, portable=False)
    write_archive(path := folder.with_suffix(".fmu"), members, compress=False)
    return Fmu(path, folder)


def _open_built_in(part: PreparedInstance, scenario: Scenario, folder: Path) -> Fmu:
    """It needs no archive. One with the same data as an earlier one is neither made nor described again."""
    key = fingerprint((part.source, this_machine()))
    if known := OPENED.get(key):
        members, fmu = known
        write_files(members, folder)
        return fmu.copy_in(folder)
    members = fmu_members(part, scenario, [this_machine()], {}, portable=False)
    write_files(members, folder)
    fmu = Fmu(folder.with_suffix(".fmu"), folder, is_unpacked=True)
    if key:
        OPENED.put(
            key, (members, fmu), _DESCRIBED * len(members["modelDescription.xml"]) + sum(map(len, members.values()))
        )
    return fmu


def open_fmu(part: PreparedInstance, scenario: Scenario, folder: Path) -> Fmu:
    """Unpacked in `folder`."""
    if isinstance(part.source, Path):
        return Fmu(part.source, folder)
    if is_built_in(part, scenario):
        return _open_built_in(part, scenario, folder)
    return _pack_and_open(part, scenario, folder)


Opener = Callable[[PreparedInstance, Scenario, Path], Fmu]


def open_fmus(
    parts: list[PreparedInstance], scenario: Scenario, folder: Path, opener: Opener = open_fmu
) -> Iterator[Fmu]:
    """An FMU that allows one instance in a process is unpacked again for each."""
    opened: dict[tuple[int, bool], Fmu] = {}
    for number, part in enumerate(parts):
        fmu, own = opened.get(key := (id(part.source), is_native(part, scenario))), folder / str(number)
        interfaces = (fmu.description.coSimulation, fmu.description.modelExchange) if fmu else ()
        if not fmu or any(each and each.canBeInstantiatedOnlyOncePerProcess for each in interfaces):
            fmu = opened[key] = opener(part, scenario, own)
        yield fmu
