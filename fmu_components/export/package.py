"""Packs a prepared component, its binary and its description into an .fmu file."""

import uuid
import zipfile
from pathlib import Path

from fmu_components.core.cache import digest
from fmu_components.core.component import Prepared
from fmu_components.core.layout import pack, variables
from fmu_components.export.description import model_description
from fmu_components.export.native import component_library, host
from fmu_components.export.resource import resource_file


def write_fmu(prepared: Prepared, path: Path, *, compress: bool = True) -> Path:
    """The same code and data give the same bytes."""
    component = type(prepared.component)
    library = component_library(component)
    model, start = pack(prepared.data), pack(prepared.component)
    declared = variables(prepared.component, start)
    names = " ".join(variable.name for variable in declared)
    guid = f"{{{uuid.UUID(digest(library.key, model.tobytes(), start.tobytes(), names))}}}"
    members = {
        "modelDescription.xml": model_description(component, declared, guid),
        f"binaries/{host().folder}/{component.identifier}{host().suffix}": library.path().read_bytes(),
        "resources/model.bin": resource_file(prepared, model, start, declared, library.key, guid),
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED)
    return path
