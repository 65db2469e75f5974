"""Writing a scenario out in full, so that a run folder can be run again without the files it came from."""

import shutil
from pathlib import Path
from typing import Any

import yaml

from fmu_components.core.scripts import script_files
from fmu_components.damper.prepare import DamperSpec
from fmu_components.reading.document import FORMAT_VERSION, Mapping, load
from fmu_components.reading.layers import RECORD_HEADING
from fmu_components.reading.schema import validated
from fmu_components.reading.shipped import DAMPER, FileKind
from fmu_components.tire.files import model_of
from fmu_components.tire.table_file import TABLE_TIRE, inline_tables
from orchestrator.scenario.flexible import body_kind, flexible_parts
from orchestrator.scenario.loading import Scenario
from orchestrator.scenario.replay import leave_to_replay
from orchestrator.scenario.schema import OWN_KEYS, VehicleScenario
from orchestrator.wiring.parameters import Parameters

_HEADING = f"{RECORD_HEADING} Bare numbers are SI; parameters are in their own units.\n"


def slot_file_kind(key: str, path: Path) -> FileKind | None:
    """Of a slot's file, if that is YAML."""
    tire = TABLE_TIRE if model_of(path) == "table" else None
    damper = None if path.suffix.lower() == ".dpr" else DAMPER
    return {"body": body_kind(path), "damper": damper, "tire": tire}.get(key.partition(".")[0])


def self_contained(path: Path, kind: FileKind) -> Mapping:
    """With what it extends merged in, and a damper's or tire's tables read from their files."""
    document = load(path, kind)
    if kind is DAMPER and not isinstance(document.get(key := document.spelling("curve"), []), list):
        curve = validated(DamperSpec, document).curve
        document[key] = curve.like(curve).written()
    if kind is TABLE_TIRE:
        inline_tables(document)
    return document


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, str) else value


def as_yaml(document: dict[str, Any]) -> str:
    """With the format's version."""
    content = {"format_version": FORMAT_VERSION, **_plain(document)}
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return yaml.dump(content, Dumper=dumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=120)


class _Writer:
    def __init__(self, folder: Path, parameters: Parameters) -> None:
        self.folder, self.parameters = folder, parameters
        self.copies: dict[Path, str] = {}

    def copy(self, path: Path, kind: FileKind | None) -> str:
        """A YAML file, which has a `kind`, is written with what it extends merged in."""
        if path not in self.copies:
            self.copies[path] = name = f"inputs/{len(self.copies) + 1}_{path.name}"
            (self.folder / "inputs").mkdir(exist_ok=True)
            if kind:
                with self.parameters.in_force():
                    self.write(name, self_contained(path, kind))
            else:
                shutil.copyfile(path, self.folder / name)
        return self.copies[path]

    def copy_script(self, path: Path) -> str:
        """With the files it imports, in a folder of their own so that they keep their names."""
        if path not in self.copies:
            folder, (own, *_) = f"inputs/{len(self.copies) + 1}_{path.stem}", script_files(path)
            for file in script_files(path):
                target = self.folder / folder / file.relative_to(own.parent)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
            self.copies[path] = f"{folder}/{own.name}"
        return self.copies[path]

    def write(self, name: str, document: dict[str, Any]) -> None:
        text = as_yaml(self._with_copies(document, "inputs/" * name.startswith("inputs/")))
        (self.folder / name).write_text(_HEADING + text, encoding="utf-8")

    def _with_copies(self, value: Any, folder: str) -> Any:
        """With each path that is left leading to a copy, from a file in `folder`."""
        if isinstance(value, dict):
            return {key: self._with_copies(item, folder) for key, item in value.items()}
        if isinstance(value, list) and value and isinstance(value[0], Path):
            return [self._with_copies(item, folder) for item in value]
        return self.copy(value, None).removeprefix(folder) if isinstance(value, Path) else value


def write_resolved(scenario: Scenario, folder: Path, journal: str | None = None) -> None:
    """scenario.yaml, and in inputs/ the vehicle and a copy of each data file. Other vehicles get such a folder.

    `journal` is the file from which the live inputs are to be replayed.
    """
    writer = _Writer(folder, scenario.parameters)
    document = scenario.spec.model_dump(by_alias=True, warnings=False, exclude={"components", "inputs"})
    document["live"]["replay"] = journal
    if isinstance(scenario.spec, VehicleScenario):
        leave_to_replay(document, scenario.spec.replay)
    if scenario.prefix:
        document = {key: value for key, value in document.items() if key in OWN_KEYS}
    for name, other in scenario.others.items():
        (own := folder / "others" / name).mkdir(parents=True)
        write_resolved(other, own)
        document.setdefault("others", {})[name] = {"extends": f"others/{name}/scenario.yaml"}
    for part in flexible_parts(scenario.spec):
        if part.spec.file:
            writer.copy(part.spec.file, body_kind(part.spec.file))
    if "vehicle" in document:
        (folder / "inputs").mkdir(exist_ok=True)
        writer.write("inputs/vehicle.yaml", document["vehicle"])
        document["vehicle"] = "inputs/vehicle.yaml"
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
    document["inputs"] = {
        key: input_override.model_dump(exclude_none=True) for key, input_override in scenario.spec.inputs.items()
    }
    writer.write("scenario.yaml", document)


def read_resolved(folder: Path) -> dict[str, bytes]:
    """The files that `write_resolved` has written there."""
    paths = [folder / "scenario.yaml", *folder.glob("inputs/**/*"), *folder.glob("others/**/*")]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths if path.is_file()}
