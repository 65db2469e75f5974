"""All that a run works out before its first step, and when that of an earlier run can stand for it."""

import logging
import os
import pickle
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from fmu_components.core.cache import cache_folder, digest
from fmu_components.export.package import write_files
from fmu_components.export.platforms import this_machine
from fmu_components.reading.shipped import SHIPPED
from orchestrator.arguments import LOGGER
from orchestrator.composition.fmus import is_built_in
from orchestrator.composition.memo import Made, fingerprint, noted
from orchestrator.composition.system import System
from orchestrator.evaluation.couplings import Coupling, find_couplings
from orchestrator.results.saving import replacing
from orchestrator.results.selection import Selection
from orchestrator.scenario.resolved import read_resolved

_STORED = 8
"""Setups in the cache folder."""
_MAX_BYTES = 16_000_000
_DIGEST_BYTES = len(digest())
_PACKAGES = Path(__file__).parents[2]


@dataclass
class Setup:
    system: System
    selection: Selection
    couplings: list[Coupling]
    resolved: dict[str, bytes] | None = None
    """The scenario as an earlier run has written it into its folder."""

    @property
    def leaves_no_trace(self) -> bool:
        """In the stepping process. Users' code may keep state there, and pacing takes privileges."""
        system = self.system
        is_all_ours = all(is_built_in(part, system.scenario) for part in system.parts)
        return is_all_ours and not (system.plan.pace.paced or system.live.is_used or system.plan.live.is_replay)

    @property
    def notes_its_files(self) -> bool:
        """Logs and packages have readers of their own, which do not tell what they read."""
        return not any(each.ssp or getattr(each.spec, "replay", None) for each in self.system.scenario.vehicles())


def _installation() -> str:
    """It changes with any file of Jounce, with the packages that are installed, and with Jounce's settings."""
    paths = [sysconfig.get_path("purelib")]
    for top in dict.fromkeys((_PACKAGES / "fmu_components", _PACKAGES / "orchestrator", SHIPPED)):
        for folder, inner, names in os.walk(top):
            inner[:] = sorted(set(inner) - {"__pycache__"})
            paths += [f"{folder}/{name}" for name in sorted(names)]
    stamps = [
        (path, status.st_size, status.st_ctime_ns, status.st_mtime_ns)
        for path, status in zip(paths, map(os.stat, paths))
    ]
    settings = sorted(item for item in os.environ.items() if item[0].startswith("JOUNCE_"))
    return digest(ascii((sys.version, stamps, settings, this_machine())))


def _read(path: Path, folder: Path) -> Made[Setup] | None:
    """With its FMUs written into `folder`. None if it is missing or damaged, or an input file has changed."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    if content[:_DIGEST_BYTES] != digest(pickled := content[_DIGEST_BYTES:]).encode():
        return None
    stored: Made[bytes] = pickle.loads(pickled)
    if not stored.still_holds():
        return None
    setup, fmu_files = pickle.loads(stored.value)
    write_files(fmu_files, folder)
    for each in *setup.system.plan.schedule.members, *(instance.fmu for instance in setup.system.instances):
        each.folder = folder / each.folder.name
    setup.couplings = find_couplings(setup.system)
    return Made(setup, stored.files, stored.texts)


def _write(path: Path, made: Made[Setup], folder: Path) -> None:
    """The oldest make room."""
    files = [each for each in folder.rglob("*") if each.is_file()]
    if sum(each.stat().st_size for each in files) > _MAX_BYTES:
        return
    fmu_files = {str(each.relative_to(folder)): each.read_bytes() for each in files}
    content = pickle.dumps((replace(made.value, couplings=[]), fmu_files))
    pickled = pickle.dumps(Made(content, made.files, made.texts))
    if len(pickled) > _MAX_BYTES:
        return
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # they hold copies of the user's files
    with replacing(path) as scratch:
        scratch.write_bytes(digest(pickled).encode() + pickled)
    for old in sorted(path.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-_STORED]:
        old.unlink()


@contextmanager
def _listening() -> Iterator[list[logging.LogRecord]]:
    """To what is announced, which still goes where it went."""
    heard: list[logging.LogRecord] = []

    def hear(record: logging.LogRecord) -> bool:
        heard.append(record)
        return True

    LOGGER.addFilter(hear)
    try:
        yield heard
    finally:
        LOGGER.removeFilter(hear)


class KeptSetup:
    """The setup of a run, with its FMUs in a folder and with what it was made from."""

    def __init__(self, given: object, make: Callable[[Path], Setup], folder: Path, *, uses_disk: bool) -> None:
        """If it `uses_disk`, it looks in the cache folder first, and is later stored there."""
        self._key, self._folder, self._file = self._key_of(given), folder, None
        if uses_disk and self._key:
            with suppress(OSError):
                self._file = cache_folder() / "setups" / digest(self._key, _installation())
        stored = _read(self._file, folder) if self._file else None
        with _listening() as self._announced:
            self._made = stored or noted(lambda: make(folder))
        self.setup = self._made.value

    @staticmethod
    def _key_of(given: object) -> bytes | None:
        try:
            return fingerprint((given, Path.cwd()))
        except OSError:  # the current folder has been deleted
            return None

    def serves(self, given: object) -> bool:
        """Whether a run that is `given` this would work out the same."""
        return bool(self.setup.resolved) and self._key == self._key_of(given) and self._made.still_holds()

    def keep(self, run_folder: Path) -> None:
        """After a run that has ended well and left no trace. A setup that had something to announce is made again."""
        knows_its_inputs = self._key and self.setup.notes_its_files and self._made.files.is_comparable()
        if self.setup.resolved or self._announced or not knows_its_inputs:
            return
        self.setup.resolved = read_resolved(run_folder)
        if self._file:
            with suppress(OSError, pickle.PicklingError, AttributeError, TypeError):  # the run does not depend on it
                _write(self._file, self._made, self._folder)
