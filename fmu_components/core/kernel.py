"""Marks for the functions that the native build compiles.

A marked function stays plain Python, so tests and debuggers call it directly and nothing here imports numba.
"""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
Kind = TypeVar("Kind", bound=type)

KERNELS: list[Callable[..., Any]] = []
EXTERNALS: list[Callable[..., Any]] = []
PACKED: list[type] = []


def kernel(function: Function) -> Function:
    """Mark a function for compilation. It may call other kernels and `math`, and may not allocate."""
    KERNELS.append(function)
    return function


def packed(kind: Kind) -> Kind:
    """Mark a named tuple of floats that is loaded, stored, added, subtracted and scaled in vector registers."""
    PACKED.append(kind)
    return kind


def external(function: Function) -> Function:
    """Declare a C function of the same name, callable from compiled kernels only. Lists and bytes pass as pointers."""
    EXTERNALS.append(function)
    return function
