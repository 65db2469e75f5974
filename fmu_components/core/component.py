"""A component: a struct of variables with its kernels."""

import inspect
import math
import typing
from dataclasses import dataclass, field
from typing import Any, ClassVar

from fmu_components.core.declaration import Struct
from fmu_components.core.kernel import kernel

OK = 0


class Component(Struct):
    """All that an FMU can change. Its constant model data is a second struct, `m`, typed by the annotation in `step`.

    The kernels return 0, or a key of `failures`. The first line of the docstring is the FMU's description.
    """

    identifier: ClassVar[str]
    """The FMU's name. By default that of the class."""
    failures: ClassVar[dict[int, str]] = {}
    max_step: ClassVar[float] = math.inf
    """A longer communication step is cut into equal parts of at most this length, in seconds."""

    def __init_subclass__(cls) -> None:
        cls.identifier = vars(cls).get("identifier", cls.__name__)

    @kernel
    def initialize(self, m: Any) -> int:
        """Set states and outputs from parameters and inputs. Called again whenever those change before the start."""
        return OK

    def step(self, m: Any, dt: float) -> int:
        """Advance by `dt` seconds."""
        raise TypeError(f"{type(self).__name__} declares no step kernel")

    @kernel
    def derive(self, m: Any) -> int:
        """Optional, for linearizing: set derivatives and outputs from states and inputs, in continuous time.

        It runs on a copy, so it may overwrite anything.
        """
        return OK


def substeps(step: float, max_step: float) -> int:
    """Into how many equal parts a communication step is cut. instance.h does the same."""
    return math.ceil(step / max_step - 1e-6) if step > max_step else 1


def data_type(component: type[Component]) -> type[Struct]:
    """The type of the model data, as the second argument of `step` is annotated."""
    kind = typing.get_type_hints(component.step).get(list(inspect.signature(component.step).parameters)[1], Any)
    return Struct if kind is Any else kind


@dataclass(frozen=True)
class Prepared:
    """A component with its model data, ready to be packaged."""

    component: Component
    data: Struct = field(default_factory=Struct)
    size: dict[str, int] = field(default_factory=dict)
    """Counts for the run summary: `dof`, `states`, `modes`."""
    notes: tuple[str, ...] = ()
    """What was assumed while reading the data."""
    failures: dict[int, str] = field(default_factory=dict)
    """Beside the component's own: those that name a part of the data."""
    max_step: float = math.inf
    """Beside the component's own: a limit that the data needs."""
