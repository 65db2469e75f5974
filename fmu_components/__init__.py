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
from fmu_components.core.ports import AttachmentLoad, AttachmentMotion, HubMotion, LineLoad, Stroke, Valves, WheelLoad
from fmu_components.core.vectors import Quat, Sym3, Vec3

__all__ = [
    "AttachmentLoad",
    "AttachmentMotion",
    "Component",
    "Derivative",
    "HubMotion",
    "Input",
    "InputPort",
    "LineLoad",
    "Output",
    "OutputPort",
    "Parameter",
    "Quat",
    "Signal",
    "State",
    "Stroke",
    "Struct",
    "Sym3",
    "Valves",
    "Vec3",
    "WheelLoad",
    "kernel",
]
