"""Which files a piece of work has consulted, so that its result can be used again while they stay the same."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

MAX_BYTES = 8_000_000


class _Content(NamedTuple):
    place: Path
    """Where its links lead, since the files that it names may count from there."""
    data: bytes


def _content(path: Path) -> _Content | None:
    """None for what cannot be compared: a large file, a pipe, or one that cannot be read."""
    try:
        if path.is_file() and path.stat().st_size <= MAX_BYTES:
            return _Content(path.resolve(), path.read_bytes())
    except (OSError, ValueError):
        pass
    return None


class Consulted:
    """Files are compared by content, since an edit may keep both size and time stamp."""

    def __init__(self) -> None:
        self.contents: dict[Path, _Content | None] = {}

    @contextmanager
    def noting(self) -> Iterator[None]:
        token = _NOTING.set((*_NOTING.get(), self))
        try:
            yield
        finally:
            _NOTING.reset(token)

    def is_comparable(self) -> bool:
        return None not in self.contents.values()

    def is_unchanged(self) -> bool:
        return self.is_comparable() and all(content == _content(path) for path, content in self.contents.items())


_NOTING: ContextVar[tuple[Consulted, ...]] = ContextVar("noting", default=())


def consult(path: Path) -> Path:
    """To be called before the file is read."""
    if unaware := [each for each in _NOTING.get() if path not in each.contents]:
        content = _content(path)
        for each in unaware:
            each.contents[path] = content
    return path
