"""The names a component is declared with. Everything below this module is private."""

from fmu_components.core.component import Component
from fmu_components.core.declaration import (
    Derivative,
    Input,
    InputPort,
    Output,
    OutputPort,
    Parameter,
    Signal,
    State,
    Struct,
)
from fmu_components.core.kernel import kernel

__all__ = [
    "Component",
    "Derivative",
    "Input",
    "InputPort",
    "Output",
    "OutputPort",
    "Parameter",
    "Signal",
    "State",
    "Struct",
    "kernel",
]
