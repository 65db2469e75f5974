"""Finding a file by path, or by the name of one that ships with Jounce."""

from pathlib import Path
from typing import NamedTuple

from fmu_components.core.errors import InputError, Location, suggestion
from fmu_components.reading.consulted import consult

_IN_WHEEL = Path(__file__).parents[1] / "shipped"
SHIPPED = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "scenarios"


class FileKind(NamedTuple):
    noun: str
    pattern: str
    """Where the shipped ones are: globs, separated by spaces."""
    includes: tuple[str, ...] = ()
    """Keys whose value is another file's name, or a section that extends that file."""

    def shipped(self) -> dict[str, Path]:
        return {
            path.stem: path
            for path in sorted(path for pattern in self.pattern.split() for path in SHIPPED.glob(pattern))
        }

    def find(self, reference: str, where: Location | None = None) -> Path:
        """A path counts from the file that names it, else from the current folder. A bare name is a shipped file."""
        shipped = self.shipped()
        for name, path in shipped.items():
            if name.lower() == reference.lower():
                return consult(path)
        folder = where.source.parent if where and isinstance(where.source, Path) else Path()
        path = folder / reference.replace("\\", "/")
        try:
            if path.is_file():
                return consult(path)
        except (OSError, ValueError):
            pass
        hint = f"; of the shipped ones, {suggestion(Path(reference).stem, shipped)}" if shipped else ""
        raise InputError(f"there is no {self.noun} file '{path}'{hint}", where, code="unknown", subject=reference)


SCENARIO = FileKind("scenario", "*.yaml mechanisms/*.yaml", includes=("vehicle",))
STUDY = FileKind("study", "studies/*.yaml")
VEHICLE = FileKind("vehicle", "vehicles/*.yaml")
AXLE = FileKind("axle", "vehicles/axles/*.yaml")
EQUIPMENT = FileKind("equipment", "vehicles/equipment/*.yaml")
BODY = FileKind("body", "bodies/*.yaml")
REDUCTION = FileKind("reduction", "reductions/*.yaml")
TIRE = FileKind("tire", "tires/*.tir tires/*.yaml")
DAMPER = FileKind("damper", "dampers/*.yaml")
COMPONENT = FileKind("component", "components/*.py")
FMU = FileKind("FMU", "")
PROPERTY = FileKind("property", "")
GIVEN_BY_PROPERTY_FILE = {
    ".spr": ("rate", "curve", "free_length", "hysteresis", "clearance"),
    ".bum": ("rate", "curve", "free_length", "preload", "installed_length"),
    ".reb": ("rate", "curve", "free_length", "preload", "installed_length", "hysteresis"),
    ".dpr": ("damping", "damping_curve", "clearance", "installed_length"),
    ".bus": ("stiffness", "angular_stiffness", "doubles_at", "damping_time"),
}
"""The keys of a spring or bushing that do not go with a `file` of each ending."""
TABLE = FileKind("table", "")
LOG = FileKind("log", "")
DBC = FileKind("DBC", "")
ROAD = FileKind("road", "")
