"""A case as a job that needs no shared file system: the checked scenario, and the content of its files."""

import copyreg
import importlib.metadata
import io
import json
import pickle
import sys
import zlib
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import fmu_components
from fmu_components.chassis.vehicle import VehicleSpec
from fmu_components.core.cache import digest
from fmu_components.core.errors import InputError, Location
from fmu_components.core.scripts import load_script
from fmu_components.reading.consulted import Consulted
from fmu_components.reading.shipped import SHIPPED, FileKind
from fmu_components.two_track.description import TableVehicleSpec
from orchestrator.composition.memo import Made, Recent, noted
from orchestrator.scenario.flexible import body_kind, flexible_parts
from orchestrator.scenario.loading import Scenario, load_case
from orchestrator.scenario.resolved import self_contained, slot_file_kind
from orchestrator.scenario.schema import VEHICLE_CHECK, Vehicle, VehicleScenario
from orchestrator.scenario.unused.tally import Tally
from orchestrator.studies.case import Case, Measure
from orchestrator.studies.same_vehicle import KEPT, SameVehicle

InputBundle = dict[str, bytes]
"""The files of one input by their relative paths. The first is the one that the scenario names."""
_PROTOCOL = 5
_WATCHING: list[list[str]] = []


class Job(NamedTuple):
    key: str
    """A digest of all that decides the result."""
    content: bytes
    bundles: tuple[str, ...]
    """The digests of the input bundles that it needs."""


@cache
def code_version() -> str:
    """Jounce's version and a digest of its sources, so that an edited installation counts as another."""
    roots = [Path(fmu_components.__path__[0]), Path(__file__).parents[1]]
    files = [file for root in roots for file in sorted(root.rglob("*"), key=Path.as_posix)]
    sources = (file for file in files if file.suffix in (".py", ".c", ".h") and not file.is_relative_to(SHIPPED))
    return f"{importlib.metadata.version('jounce')}+{digest(*map(Path.read_bytes, sources))[:12]}"


@cache
def _watch_opening() -> None:
    """Once, because an audit hook cannot be removed."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _WATCHING and event == "open" and isinstance(arguments[0], str | Path):
            _WATCHING[-1].append(str(arguments[0]))

    sys.addaudithook(hook)


def _script_bundle(path: Path) -> InputBundle:
    """The script, and the modules and data files in or under its folder that it reads as it is imported."""
    _watch_opening()
    _WATCHING.append(opened := list[str]())
    try:
        files = load_script(path).files
    finally:
        _WATCHING.pop()
    folder = files[0].parent
    data = [file for file in (Path(name).resolve() for name in opened) if file.suffix not in (".py", ".pyc")]
    data = [
        file for file in data if file.is_relative_to(folder) and "site-packages" not in file.parts[len(folder.parts) :]
    ]
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in (*files, *data) if file.is_file()}


def _file(name: str) -> NoReturn:
    """In a pickle, this and the next stand for what an `Unpacker` supplies."""
    raise pickle.UnpicklingError("only an Unpacker reads a job")


def _vehicle(content: bytes) -> NoReturn:
    raise pickle.UnpicklingError("only an Unpacker reads a job")


def _pickled(value: object, named: dict[Path, str], apart: dict[int, bytes]) -> bytes:
    """`named` are the digests of the files, and `apart` the vehicles that are pickled already, by their identity."""

    def of_path(path: Path) -> Any:
        return (_file, (named[path],)) if path in named else path.__reduce__()

    def of_vehicle(vehicle: Vehicle) -> Any:
        return (_vehicle, (apart[id(vehicle)],)) if id(vehicle) in apart else vehicle.__reduce_ex__(_PROTOCOL)

    pickler = pickle.Pickler(stream := io.BytesIO(), _PROTOCOL)
    own: dict[type, Any] = {type(Path()): of_path, VehicleSpec: of_vehicle, TableVehicleSpec: of_vehicle}
    pickler.dispatch_table = {**copyreg.dispatch_table, **own}
    pickler.dump(value)
    return zlib.compress(stream.getvalue(), 1)


class _PackedVehicle(NamedTuple):
    vehicle: Vehicle
    key: str
    content: bytes
    named: dict[Path, str]


class Packer:
    """Each file is read once, so that all cases see the same content, unless parameters enter its tables."""

    def __init__(self) -> None:
        self.tally = Tally()
        """Of the settings that have no effect in the cases so far."""
        self.bundles: dict[str, InputBundle] = {}
        self._digests: dict[Path, Made[str]] = {}
        self._in_case: dict[Path, str] = {}
        """The digests that the case which is being packed has taken."""
        self._same_vehicle, self._vehicles = SameVehicle(), Recent[_PackedVehicle](KEPT)

    def _bundled(self, path: Path, kind: FileKind | None, is_script: bool) -> str:
        """A YAML file, which has a `kind`, travels with what it extends merged in."""
        try:
            if is_script:
                bundle = _script_bundle(path)
            elif kind:
                bundle = {path.name: json.dumps(self_contained(path, kind), ensure_ascii=False).encode()}
            else:
                bundle = {path.name: path.read_bytes()}
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", Location(path), code="unreadable") from error
        self.bundles.setdefault(name := digest(*bundle, *bundle.values()), bundle)
        return name

    def _digest(self, path: Path, kind: FileKind | None, is_script: bool) -> str:
        """A YAML file's tables travel as numbers, so it is bundled again if a parameter in them has another value."""
        known = self._digests.get(path)
        if not known or (kind and not known.has_same_parameters()):
            made = noted(lambda: self._bundled(path, kind, is_script))
            known = self._digests[path] = made._replace(files=Consulted())
        if self._in_case.setdefault(path, known.value) != known.value:
            cause = (
                "two vehicles give the parameters in its tables different values; in a study, give each its own copy"
            )
            raise InputError(cause, Location(path))
        return known.value

    def _described(self, scenario: Scenario) -> list[Any]:
        """What else the results of one vehicle depend on. Its YAML files and scripts are digested as such."""
        slots = {key: slot.model_dump(warnings=False) for key, slot in scenario.slots().items()}
        for (key, slot), field in product(slots.items(), ("file", "python")):
            if path := slot.get(field):
                with scenario.parameters.in_force():
                    self._digest(path, slot_file_kind(key, path) if field == "file" else None, field == "python")
        for part in flexible_parts(scenario.spec):
            if part.spec.file:
                self._digest(part.spec.file, body_kind(part.spec.file), False)
        own = scenario.spec.model_dump(warnings=False, exclude={"components", "description", "vehicle"})
        return [scenario.prefix, own, slots]

    def _as_json(self, described: Any, named: dict[Path, str]) -> str:
        """Files stand for their content. They are added to `named`, with their digests."""
        return json.dumps(described, default=lambda path: named.setdefault(path, self._digest(path, None, False)))

    def _packed_vehicle(self, vehicle: Vehicle) -> _PackedVehicle:
        known = self._vehicles.get(id(vehicle))
        if known and all(self._digests[path].value == name for path, name in known.named.items()):
            return known
        named: dict[Path, str] = {}
        key = digest(self._as_json(vehicle.model_dump(by_alias=True, warnings=False), named))
        packed = _PackedVehicle(vehicle, key, _pickled(vehicle, named, {}), named)
        self._vehicles.put(id(vehicle), packed)
        return packed

    def _load(self, case: Case) -> Scenario:
        token = VEHICLE_CHECK.set(self._same_vehicle)
        try:
            return load_case(case.scenario, case.assignments, self.tally)
        finally:
            VEHICLE_CHECK.reset(token)

    def pack(self, case: Case) -> Job:
        """Raises InputError for a key or value that the scenario does not take."""
        scenario, named = self._load(case), dict[Path, str]()
        self._in_case.clear()
        described = self._as_json([self._described(each) for each in scenario.vehicles()], named)
        specs = [each.spec for each in scenario.vehicles() if isinstance(each.spec, VehicleScenario)]
        vehicles = [self._packed_vehicle(spec.vehicle) for spec in specs]
        for each in vehicles:
            named |= each.named
        measure = f"{case.measure.__module__}.{case.measure.__qualname__}" if case.measure else ""
        key = digest(code_version(), measure, described, *(each.key for each in vehicles))
        notes = scenario.ssp.notes if scenario.ssp else []
        apart = {id(each.vehicle): each.content for each in vehicles}
        content = _pickled((replace(scenario, ssp=None), case.measure, notes), named, apart)
        return Job(key, content, tuple(dict.fromkeys(named.values())))


def lay_out(bundle: InputBundle, folder: Path) -> Path:
    """Returns the file that the scenario names."""
    for name, content in bundle.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder / next(iter(bundle))


class Unpacker:
    """Cases that were packed with the same vehicle get the same object."""

    def __init__(self) -> None:
        self.files: dict[str, Path] = {}
        """Where each input bundle's file lies, by its digest."""
        self._vehicles = Recent[Vehicle](KEPT)

    def _vehicle(self, content: bytes) -> Vehicle:
        vehicle = self._vehicles.get(content) or self._loaded(content)
        self._vehicles.put(content, vehicle)
        return vehicle

    def _loaded(self, content: bytes) -> Any:
        stand_ins = {_file.__name__: self.files.__getitem__, _vehicle.__name__: self._vehicle}

        class Unpickler(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                return stand_ins[name] if module == __name__ else super().find_class(module, name)

        return Unpickler(io.BytesIO(zlib.decompress(content))).load()

    def unpack(self, job: Job) -> tuple[Scenario, Measure | None, list[str]]:
        """The scenario with its paths leading to `files`, then the measure, and notes from loading."""
        scenario, measure, notes = self._loaded(job.content)
        return scenario, measure, notes
