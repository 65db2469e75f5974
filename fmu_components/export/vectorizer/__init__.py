"""Compiles a component's scalar `step` for four instances at once, one in each SIMD lane:

    void PREFIX_step_lanes[_tuned](int64_t status[4], void *state, const void *model, double dt, int64_t active)

The instances share one plain model block. In their state block, slot s of lane l lies at index 4 s + l. All four lanes,
active or not, must hold the same distances and counts of lists. Bit l of `active` says whether lane l steps, and a lane
that does gets exactly the bits of the scalar kernel. Its status is what `step` returned, or RAISED. The state of any
other lane is rewritten as it is, and its status is 0.
"""

from pathlib import Path

from fmu_components.core.cache import cached, digest, source_digest
from fmu_components.core.errors import BuildError, InputError
from fmu_components.export.native import Kernels
from fmu_components.export.platforms import BASELINE, Target
from fmu_components.export.tools import run_module

LANES = 4
RAISED = -1
"""The status of a lane whose kernel raised an exception."""
_STAGES = "fmu_components.export.vectorizer.stages"


class NotVectorizableError(BuildError):
    """The kernel uses something that has no form in lanes. Its scalar form still serves."""


def lanes_key(kernels: Kernels) -> str:
    """It covers the kernels and the vectorizer."""
    return digest(kernels.key, source_digest(Path(__file__).with_name("stages.py")))


def _lanes_bitcode(kernels: Kernels) -> Path:
    def vectorize(path: Path) -> None:
        bitcode = kernels.bitcode()
        try:
            run_module([_STAGES, "vectorize", str(bitcode), f"{kernels.prefix}_step", str(path)], {})
        except InputError as error:
            raise NotVectorizableError(f"the step kernel of {kernels.module} {error}") from None

    return cached(f"kernels/{lanes_key(kernels)}-lanes.bc", vectorize)


def lanes_object(kernels: Kernels, target: Target, cpu: str) -> Path:
    """The object file with the `step` of these kernels in lanes. Raises NotVectorizableError."""

    def emit(path: Path) -> None:
        suffix = "" if cpu == BASELINE else "_tuned"
        run_module([_STAGES, "emit", str(_lanes_bitcode(kernels)), target.triple, cpu, suffix, str(path)], {})

    return cached(f"kernels/{lanes_key(kernels)}-lanes-{target.zig}-{cpu}.o", emit)
