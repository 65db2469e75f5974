"""Packs a component, its binaries, its description and its documentation into an .fmu file."""

import zipfile
from pathlib import Path
from typing import IO

from fmu_components.export.blueprint import Blueprint
from fmu_components.export.c_source.folder import needs, source_members
from fmu_components.export.description import model_description
from fmu_components.export.documentation import documentation
from fmu_components.export.platforms import Platform, host
from fmu_components.export.resource import resource_file
from fmu_components.export.terminals import terminals_file

_MARK = b"Jounce"
_NEEDS = "It needs only the system's C runtime."
_NEEDS_MORE = "It needs the system's C runtime, and whatever the FMUs in its resources/suppliers need."


def is_our_archive(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.comment == _MARK
    except (OSError, zipfile.BadZipFile):
        return False


def write_archive(file: Path | IO[bytes], members: dict[str, bytes], *, compress: bool = True) -> None:
    """The same members give the same bytes."""
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = _MARK
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED)


def write_files(members: dict[str, bytes], folder: Path) -> None:
    """As if their archive were unpacked there."""
    for name, content in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def native_fmu(
    blueprint: Blueprint, platforms: list[Platform] | None = None, *, documented: bool = True
) -> dict[str, bytes]:
    """The members of an FMU that needs nothing installed. One that lasts only for a run need not be `documented`."""
    platforms = platforms or [host()]
    members = {
        "modelDescription.xml": model_description(blueprint, needs_python=False),
        "resources/model.bin": resource_file(blueprint),
    }
    members |= {f"resources/{name}": content for name, content in blueprint.inside.resources.items()}
    if blueprint.kind.sources:
        members |= source_members(blueprint)
    if documented:
        needed = _NEEDS_MORE if blueprint.inside.resources else _NEEDS
        if blueprint.kind.sources:
            needed += f" {needs(blueprint)}"
        members["documentation/index.html"] = documentation(blueprint, platforms, needed)
    if blueprint.kind.fmi == 3 and blueprint.terminals:
        members["terminalsAndIcons/terminalsAndIcons.xml"] = terminals_file(blueprint.terminals)
    for platform in platforms:
        name, binary = blueprint.identifier + platform.suffix, blueprint.library.binary(platform)
        for folder in platform.folders(blueprint.kind.fmi):
            members.setdefault(f"binaries/{folder}/{name}", binary)
    return members
