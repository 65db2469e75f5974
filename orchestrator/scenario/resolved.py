"""Writing a scenario out in full, so that a run folder can be run again without the files it came from."""

import shutil
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml

from fmu_components.core.document import FORMAT_VERSION, load
from fmu_components.core.scripts import script_files
from fmu_components.core.shipped import DAMPER, FileKind
from orchestrator.scenario.flexible import body_kind, flexible_parts
from orchestrator.scenario.loading import Scenario

_HEADING = "# Written by jounce run, with all defaults. Bare numbers are SI; parameters are in their own units.\n"


def slot_file_kind(key: str, path: Path) -> FileKind | None:
    """Of a slot's file, if that is YAML."""
    return {"body": body_kind(path), "damper": DAMPER}.get(key.partition(".")[0])


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, str) else value


def as_yaml(document: dict[str, Any]) -> str:
    """With the format's version."""
    content, dumper = (
        {"format_version": FORMAT_VERSION, **_plain(document)},
        getattr(yaml, "CSafeDumper", yaml.SafeDumper),
    )
    return yaml.dump(content, Dumper=dumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)


class _Writer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.copies: dict[Path, str] = {}

    def copy(self, path: Path, kind: FileKind | None) -> str:
        """A YAML file, which has a `kind`, is written with what it extends merged in."""
        if path not in self.copies:
            self.copies[path] = name = f"inputs/{len(self.copies) + 1}_{path.name}"
            (self.folder / "inputs").mkdir(exist_ok=True)
            if kind:
                self.write(name, load(path, kind))
            else:
                shutil.copyfile(path, self.folder / name)
        return self.copies[path]

    def copy_script(self, path: Path) -> str:
        """With the files it imports, in a folder of their own so that they keep their names."""
        if path not in self.copies:
            folder, (own, *_) = f"inputs/{len(self.copies) + 1}_{path.stem}", script_files(path)
            for file in script_files(path):
                (target := self.folder / folder / file.relative_to(own.parent)).parent.mkdir(
                    parents=True, exist_ok=True
                )
                shutil.copyfile(file, target)
            self.copies[path] = f"{folder}/{own.name}"
        return self.copies[path]

    def write(self, name: str, document: dict[str, Any]) -> None:
        (self.folder / name).write_text(_HEADING + as_yaml(document), encoding="utf-8")


def write_resolved(scenario: Scenario, folder: Path) -> None:
    """scenario.yaml, and in inputs/ the vehicle and a copy of each data file."""
    writer, document = (
        _Writer(folder),
        scenario.spec.model_dump(by_alias=True, warnings=False, exclude={"components", "inputs"}),
    )
    for part in flexible_parts(scenario.spec):
        if part.spec.file:
            copy = writer.copy(part.spec.file, body_kind(part.spec.file))
            reduce(getitem, part.keys, document)["file"] = copy.removeprefix("inputs/" * ("vehicle" in document))
    if "vehicle" in document:
        (folder / "inputs").mkdir(exist_ok=True)
        writer.write("inputs/vehicle.yaml", document["vehicle"])
        document["vehicle"] = "inputs/vehicle.yaml"
        if road := document["road"]["file"]:
            document["road"]["file"] = writer.copy(road, None)
    document["components"] = {
        key: s.model_dump(by_alias=True, exclude_none=True) for key, s in scenario.slots().items()
    }
    for key, slot in document["components"].items():
        if "file" in slot:
            slot["file"] = writer.copy(slot["file"], slot_file_kind(key, slot["file"]))
        if "fmu" in slot:
            slot["fmu"] = writer.copy(slot["fmu"], None)
        if "python" in slot:
            slot["python"] = writer.copy_script(slot["python"])
    document["inputs"] = {key: shaping.model_dump(exclude_none=True) for key, shaping in scenario.spec.inputs.items()}
    for shaping in document["inputs"].values():
        for column in (each for each in shaping.values() if isinstance(each, dict)):
            column["file"] = writer.copy(column["file"], None)
    writer.write("scenario.yaml", document)
