"""Takes out of numba the work that a build does not need. Only the build process imports this module."""

import gc
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from llvmlite.binding import ffi
from numba.core import compiler_machinery, errors, ir, postproc, transforms, types
from numba.core.base import BaseContext
from numba.core.codegen import CPUCodeLibrary, JITCodeLibrary, JITCPUCodegen
from numba.core.types.functions import BaseFunction
from numba.core.typing import npydecl
from numba.core.typing.context import BaseContext as TypingContext

from fmu_components.core.errors import BuildError

_CONTAINERS = (list, tuple, dict)


def _replace_method(owner: type, name: str, replacement: Callable[..., Any]) -> Callable[..., Any]:
    """Returns numba's own."""
    if name not in vars(owner):
        raise BuildError(f"numba {numba.__version__} has no {owner.__name__}.{name}, which Jounce's build replaces")
    own: Callable[..., Any] = getattr(owner, name)
    setattr(owner, name, replacement)
    return own


def _skip_machine_code() -> None:
    """No kernel runs in this process, and codegen.py optimises them later."""
    _replace_method(JITCodeLibrary, "get_pointer_to_function", lambda *_: 0)
    _replace_method(JITCPUCodegen, "set_env", lambda *_: None)

    def set_layout(library: Any, module: Any) -> None:
        module.data_layout = library.codegen._data_layout

    _replace_method(CPUCodeLibrary, "_optimize_functions", set_layout)


def _skip_linking() -> None:
    """numba would copy each function into all that call it, directly or not. `linked` does that once."""

    def finalize(library: Any) -> None:
        library._finalized = True

    _replace_method(CPUCodeLibrary, "finalize", finalize)


def linked(libraries: list[Any]) -> Any:
    """One module with the functions of these libraries and all that they call."""
    first, waiting = libraries[0], list(libraries)
    for library in waiting:
        waiting += [each for each in dict.fromkeys(library._linking_libraries) if each not in waiting]
    for library in waiting[1:]:
        first._final_module.link_in(library._final_module)
    first._optimize_final_module()  # which only inlines what must be
    first._final_module.verify()
    return first._final_module


def _skip_timing() -> None:
    """Of each pass, and of each call to LLVM."""

    def run_pass(manager: Any, _: int, compiler_pass: Any, state: Any) -> None:
        compiler_pass.analysis = manager._analysis
        with errors.new_error_context("Pass {name}", name=compiler_pass.name()):
            compiler_pass.run_initialization(state)
            compiler_pass.run_pass(state)
            compiler_pass.run_finalizer(state)

    _replace_method(compiler_machinery.PassManager, "_runPass", run_pass)
    ffi.lib._lock._cblist.clear()


def _skip_live_variables() -> None:
    """They are worked out after many passes, and only generators need them."""

    def run(processor: Any, emit_dels: bool = False, extend_lifetimes: bool = False) -> None:
        function = processor.func_ir
        if function.is_generator:
            own_run(processor, emit_dels, extend_lifetimes)
            return
        function.blocks = transforms.canonicalize_cfg(function.blocks)
        function.variable_lifetime, function.generator_info = postproc.VariableLifetime(function.blocks), None
        if emit_dels:
            processor._insert_var_dels(extend_lifetimes=extend_lifetimes)

    own_run = _replace_method(postproc.PostProcessor, "run", run)


def _variables_in(instruction: Any, value: Any) -> list[Any]:
    """As numba's own, with no call for each leaf."""
    found = []
    kind = type(value)
    for item in value.values() if kind is dict else value if kind is list or kind is tuple else (value,):
        kind = type(item)
        if kind is ir.Var:
            found.append(item)
        elif issubclass(kind, ir.Inst):
            found += item.list_vars()
        elif kind is not str and issubclass(kind, _CONTAINERS):
            found += _variables_in(instruction, list(item.values() if issubclass(kind, dict) else item))
    return found


def _remember_types() -> None:
    """A call with the same types has the same signature, and an operator without an array is none of numpy's."""
    signatures: dict[tuple[Any, ...], Any] = {}

    def call_type(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        if keywords:
            return own_call_type(function, context, arguments, keywords)
        key = id(function), len(function.templates), *arguments
        if key not in signatures:
            signatures[key] = own_call_type(function, context, arguments, keywords), function  # which keeps its id
        return signatures[key][0]

    def array_operator(template: Any, arguments: Any, keywords: Any) -> Any:
        has_array = any(isinstance(each, types.ArrayCompatible | types.Optional) for each in arguments)
        return own_array_operator(template, arguments, keywords) if has_array else None

    _replace_method(TypingContext, "resolve_getattr", cache(TypingContext.resolve_getattr))
    own_call_type = _replace_method(BaseFunction, "get_call_type", call_type)
    own_array_operator = _replace_method(npydecl.NumpyRulesArrayOperator, "generic", array_operator)
    _replace_method(BaseContext, "get_abi_sizeof", cache(BaseContext.get_abi_sizeof))


def trim_numba() -> None:
    gc.disable()  # nearly all that numba makes stays in use
    _skip_machine_code()
    _skip_linking()
    _skip_timing()
    _skip_live_variables()
    _replace_method(ir.Inst, "_rec_list_vars", _variables_in)
    _remember_types()
