"""The user's cache of things that are slow to make."""

import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import platformdirs

from fmu_components.core.errors import BuildError

_PACKAGES = Path(__file__).parents[2]
_MENTION = re.compile(rb"fmu_components\.(\w+)")


def cache_folder() -> Path:
    return Path(os.environ.get("JOUNCE_CACHE") or platformdirs.user_cache_dir("jounce", appauthor=False))


def digest(*parts: bytes | memoryview | str) -> str:
    total = hashlib.sha256()
    for part in parts:
        data = part.encode() if isinstance(part, str) else part
        total.update(len(data).to_bytes(8, "little"))
        total.update(data)
    return total.hexdigest()[:32]


@cache
def _sources_in(folder: Path) -> bytes:
    return b"\0".join(path.read_bytes() for path in sorted(folder.iterdir()) if path.suffix == ".py")


@lru_cache(maxsize=100)
def _mentions(content: bytes) -> list[Path]:
    folders = (_PACKAGES / "fmu_components" / name.decode() for name in sorted({b"core", *_MENTION.findall(content)}))
    return [folder for folder in folders if folder.is_dir()]


def mentioned_folders(*sources: Path) -> list[Path]:
    """Every part of fmu_components that these files and folders mention, directly or not."""
    found = list(sources)
    for source in found:
        found += [folder for folder in _mentions(_content(source)) if folder not in found]
    return found[len(sources) :]


def _content(source: Path) -> bytes:
    return _sources_in(source) if source.is_dir() else source.read_bytes()


def source_digest(*sources: Path) -> str:
    """A digest of these files and folders, and of all that they mention."""
    return digest(*map(_content, (*sources, *mentioned_folders(*sources))))


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """The cache file `name`. If it is missing, `make` writes it to a scratch path, from which it is moved in whole."""
    target = cache_folder() / name
    if target.exists():
        return target
    from filelock import FileLock

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"), tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            if not target.exists():
                made = Path(scratch) / target.name
                make(made)
                made.replace(target)
    except OSError as error:
        raise BuildError(
            f"cannot write to the cache {cache_folder()}: {error.strerror}. Set JOUNCE_CACHE to another folder."
        ) from error
    return target
