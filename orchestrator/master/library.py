"""The compiled master loop. It stands apart from `loop`, so that the stepping process need not import the build."""

from pathlib import Path

from fmu_components.export.native import Library, kernels_of
from orchestrator.master import loop

MASTER = Library(
    "master",
    kernels_of(loop.__name__, "start", "begin", "run"),
    tuple(Path(__file__).with_name(name) for name in ("loop.c", "cvode.c", "many_loops.c")),
    windows_libraries=("ws2_32",),
)
