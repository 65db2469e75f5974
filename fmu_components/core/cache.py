"""The user's cache of things that are slow to make. Beside each file lies its digest, and without it none is used."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path

import platformdirs

from fmu_components.core.errors import BuildError

_PACKAGES = Path(__file__).parents[2]
_NAMES = rb"\((?:#.*|[^)])*|(?:.*\\\r?\n)*.*"
"""In brackets, which a comment does not close, or on continued lines."""
_MENTION = re.compile(rb"\b((?:fmu_components|orchestrator)(?:\.\w+)*)(?:[\s\\]+import\b[\s\\]*(" + _NAMES + rb"))?")
"""It finds more than the imports, which does no harm, and is much quicker than parsing."""


def cache_folder() -> Path:
    return Path(os.environ.get("JOUNCE_CACHE") or platformdirs.user_cache_dir("jounce", appauthor=False))


def digest(*parts: bytes | memoryview | str) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode() if isinstance(part, str) else part
        total.update(len(data).to_bytes(8, "little"))
        total.update(data)
    return total.hexdigest()[:32]


def _files_named(content: bytes) -> list[Path]:
    """Jounce's modules that this source names, with the packages above them."""
    found = []
    for module, names in _MENTION.findall(content):
        parts = module.decode().split(".")
        modules = [parts[:end] for end in range(1, len(parts) + 1)]
        modules += [[*parts, name.decode()] for name in re.findall(rb"\b[a-z]\w*", names)]
        found += [file for each in modules if (file := _module_file(*each))]
    return list(dict.fromkeys(found))


@cache
def _module_file(*parts: str) -> Path | None:
    """Not the orchestrator's own front, which names all the rest."""
    candidates = _PACKAGES.joinpath(*parts, "__init__.py"), _PACKAGES.joinpath(*parts[:-1], f"{parts[-1]}.py")
    return next((each for each in candidates if parts != ("orchestrator",) and each.is_file()), None)


def _read(file: Path) -> tuple[bytes, list[Path]]:
    return (content := file.read_bytes()), _files_named(content)


_read_once = cache(_read)


def _with_imports(sources: tuple[Path, ...]) -> dict[Path, bytes]:
    """The sources may be a user's, which can change while the process lives."""
    found: dict[Path, bytes] = {}
    for file in (waiting := list(sources)):
        if file not in found:
            found[file], named = _read(file) if file in sources else _read_once(file)
            waiting += named
    return found


def imported_files(*sources: Path) -> list[Path]:
    """Jounce's files that these import, directly or not."""
    return [file for file in _with_imports(sources) if file not in sources]


def source_digest(*sources: Path) -> str:
    """A digest of these files, and of Jounce's that they import."""
    return digest(*_with_imports(sources).values())


def is_cached(name: str) -> bool:
    """Whether the file is there, as it was made."""
    target = cache_folder() / name
    try:
        return Path(f"{target}.sum").read_bytes() == digest(target.read_bytes()).encode()
    except OSError:
        return False


def _clear_abandoned(folder: Path) -> None:
    """The scratch folders of builds that were killed. A build that lives holds its lock."""
    from filelock import FileLock

    for scratch in folder.glob("*.scratch"):
        with contextlib.suppress(OSError), FileLock(scratch.with_suffix(".lock"), blocking=False):
            shutil.rmtree(scratch)


def _fill(target: Path, make: Callable[[Path], None]) -> None:
    shutil.rmtree(scratch := Path(f"{target}.scratch"), ignore_errors=True)
    scratch.mkdir(exist_ok=True)
    try:
        make(made := scratch / target.name)
        Path(f"{target}.sum").write_bytes(digest(made.read_bytes()).encode())
        made.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """The cache file `name`. If it is missing or damaged, `make` writes it to a scratch path, to be moved in whole."""
    target = cache_folder() / name
    if is_cached(name):
        return target
    from filelock import FileLock

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _clear_abandoned(target.parent)
        with FileLock(f"{target}.lock"):
            if not is_cached(name):
                _fill(target, make)
    except OSError as error:
        cause = f"cannot write to the cache {cache_folder()}: {error.strerror or error}"
        raise BuildError(f"{cause}. Set JOUNCE_CACHE to another folder.") from error
    return target
