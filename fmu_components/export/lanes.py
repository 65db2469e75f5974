"""The binary of an FMU whose instances Jounce's master can step four at once, through lanes.c."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fmu_components.core.cache import digest
from fmu_components.core.component import Component
from fmu_components.export.kind import DEFAULT_KIND
from fmu_components.export.native import Library, component_kernels, fmi_files
from fmu_components.export.platforms import BASELINE, Target
from fmu_components.export.vectorizer import NotVectorizableError, lanes_key, lanes_object

_LANES_C = Path(__file__).with_name("lanes.c")


@dataclass(frozen=True)
class LanesLibrary(Library):
    """It is a plain library for a processor that has no tuned kernels, or if the vectorizer refuses the step."""

    @cached_property
    def key(self) -> str:
        return digest(super().key, lanes_key(self.kernels), _LANES_C.read_bytes(), Path(__file__).read_bytes())

    def linked_files(self, target: Target) -> list[Path]:
        tuned_cpu = target.cpus[-1]
        if tuned_cpu == BASELINE:
            return super().linked_files(target)
        try:
            step_in_lanes = lanes_object(self.kernels, target, tuned_cpu)
        except NotVectorizableError:
            return super().linked_files(target)
        others = [file for file in super().linked_files(target) if file.name != "fmi2.c"]  # lanes.c includes it
        return [_LANES_C, *others, step_in_lanes]


def lanes_library(component: type[Component]) -> Library:
    return LanesLibrary(
        component.identifier, component_kernels(component), fmi_files(DEFAULT_KIND), component=component
    )
