"""Importing a user's Python file, with the files beside it that it imports."""

import sys
import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from fmu_components.core.errors import InputError, Location


class Script(NamedTuple):
    module: ModuleType
    helpers: tuple[ModuleType, ...]
    """What it imported from its own folder, or from under it."""

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(Path(str(module.__file__)) for module in (self.module, *self.helpers))


SCRIPTS: dict[str, Script] = {}
"""Those loaded so far, by the name of their module."""


@contextmanager
def users_code(path: Path) -> Iterator[None]:
    """An exception becomes one error that names the last line reached in this file."""
    try:
        yield
    except SyntaxError as error:
        raise InputError(f"not valid Python: {error.msg}", Location(error.filename or path, error.lineno)) from error
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename) == path.resolve()]
        raise InputError(f"{type(error).__name__}: {error}", Location(path, lines[-1] if lines else None)) from error


def _is_beside(name: str, module: ModuleType, folder: Path) -> bool:
    """Whether it was found through `folder`, and not in a library that happens to lie under it."""
    top, file = name.partition(".")[0], Path(getattr(module, "__file__", None) or "")
    found_here = file == folder / f"{top}.py" or file.is_relative_to(folder / top)
    return found_here and top not in ("fmu_components", "orchestrator")


def _module_name(file: Path) -> str:
    return f"jounce_script_{zlib.crc32(bytes(file)):08x}"


def script_files(path: Path) -> tuple[Path, ...]:
    """Those of a script that is loaded, or else its own."""
    script = SCRIPTS.get(_module_name(path.resolve()))
    return script.files if script else (path.resolve(),)


def load_script(path: Path) -> Script:
    """Run the file afresh, so that an edit is seen and two files of one name stay apart."""
    file = path.resolve()
    module = ModuleType(_module_name(file))
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    known, caching = set(sys.modules), sys.dont_write_bytecode
    sys.path.insert(0, str(file.parent))
    sys.dont_write_bytecode = True
    try:
        with users_code(path):
            exec(compile(file.read_bytes(), file, "exec"), vars(module))
    finally:
        sys.path.remove(str(file.parent))
        sys.dont_write_bytecode = caching
        beside = [name for name in set(sys.modules) - known if _is_beside(name, sys.modules[name], file.parent)]
        helpers = tuple(map(sys.modules.pop, sorted(beside)))
    SCRIPTS[module.__name__] = Script(module, helpers)
    return SCRIPTS[module.__name__]
