"""Lowers kernels to LLVM bitcode that needs only the C runtime. Runs as a child process of the build.

    python -m fmu_components.export.compiler BITCODE MODULE SYMBOL=KERNEL...

MODULE is a name, or the path of a user's file. C sees each kernel as numba's inner function,
`int32 SYMBOL(int64 *result, void **exception, arguments...)`. numba's own optimiser is switched off: the bitcode
serves every platform, and codegen.py optimises it for each.
"""

import importlib
import operator
import os
import sys
import typing
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import llvmlite.binding as llvm
import numba

from fmu_components.core.component import data_type
from fmu_components.core.errors import BAD_KERNEL, BuildError, InputError
from fmu_components.core.kernel import EXTERNALS
from fmu_components.core.scripts import load_script
from fmu_components.export import lowering
from fmu_components.export.trimming import linked, trim_numba

_C_RUNTIME = {
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "hypot", "cbrt"),
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "pow", "sqrt", "fabs", "floor", "ceil", "fmod"),
    *("asinh", "acosh", "atanh", "erf", "erfc", "trunc", "round", "rint", "llrint"),
}


def _find(module: ModuleType, name: str) -> tuple[Callable[..., Any], list[Any]]:
    """A kernel and the types of its arguments, from `function` or, for a component, `Class.method`."""
    function = operator.attrgetter(name)(module)
    if "." not in name:
        return function, [kind for argument, kind in typing.get_type_hints(function).items() if argument != "return"]
    component = getattr(module, name.partition(".")[0])
    return function, [component, data_type(component), *([float] if name.endswith(".step") else [])]


def _innermost(message: str) -> str:
    """numba wraps an error once for each caller. Keep the cause and the line it points at."""
    cause = message.rpartition("(step: ")[2].partition("\n")[2].partition("During: Pass")[0]
    return "\n".join(line.strip() for line in cause.splitlines() if line.strip()) or message


def _may_return_none(function: Callable[..., Any], arguments: tuple[Any, ...]) -> bool:
    """Whether it compiles once it is free to return what it does, and that is nothing on some path."""
    try:
        (signature,) = numba.njit(arguments, **lowering.JIT_OPTIONS)(function).nopython_signatures
    except numba.core.errors.NumbaError:
        return False
    return isinstance(signature.return_type, numba.types.NoneType | numba.types.Optional)


def _lower(function: Callable[..., Any], kinds: list[Any]) -> Any:
    signature = numba.int64(*map(lowering.numba_type, kinds))
    try:
        return numba.njit(signature, **lowering.JIT_OPTIONS)(function).overloads[signature.args]
    except numba.core.errors.NumbaError as error:
        if _may_return_none(function, signature.args):
            raise InputError(f"{function.__qualname__} must end with `return 0` on every path") from error
        raise BuildError(f"{function.__qualname__} does not compile: {_innermost(str(error))}") from error


def _keep_only(module: Any, symbols: list[str]) -> None:
    """Hide all else, and drop what the symbols do not reach."""
    for item in (*module.functions, *module.global_variables):
        if not item.is_declaration and item.name not in symbols:
            item.linkage = llvm.Linkage.internal
    machine = llvm.Target.from_default_triple().create_target_machine()
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=0)))


def _refuse_foreign_symbols(module: Any, names: str) -> None:
    allowed = _C_RUNTIME | {function.__name__ for function in EXTERNALS}
    for item in (*module.functions, *module.global_variables):
        if item.is_declaration and not item.name.startswith("llvm.") and item.name not in allowed:
            raise BuildError(f"{names} needs '{item.name}', which is not in the C runtime")


def _refuse_addresses(module: Any, names: str) -> None:
    """numba leaves such an array in this process's memory, and compiles its address into the kernel."""
    if any(item.name.startswith("numba.dynamic.globals") for item in module.global_variables):
        cause = "a global array that is larger than 1 MB or not contiguous"
        raise InputError(f"{names} reads {cause}; copy a small one with numpy.ascontiguousarray, and split a large one")


def lower_kernels(source: str, entries: dict[str, str]) -> bytes:
    python = load_script(Path(source)).module if source.endswith(".py") else importlib.import_module(source)
    found = {symbol: _find(python, name) for symbol, name in entries.items()}
    lowering.register_marked_functions()
    trim_numba()
    compiled = {symbol: _lower(*kernel) for symbol, kernel in found.items()}
    module = linked([each.library for each in compiled.values()])
    for symbol, each in compiled.items():
        entry = module.get_function(each.fndesc.mangled_name)
        entry.name, entry.visibility = symbol, llvm.Visibility.hidden
    _keep_only(module, list(entries))
    _refuse_foreign_symbols(module, " or ".join(entries.values()))
    _refuse_addresses(module, " or ".join(entries.values()))
    return bytes(module.as_bitcode())


if __name__ == "__main__":
    try:
        Path(sys.argv[1]).write_bytes(lower_kernels(sys.argv[2], dict(pair.split("=") for pair in sys.argv[3:])))
    except InputError as mistake:
        print(mistake, file=sys.stderr)
        sys.exit(BAD_KERNEL)
    except BuildError as failure:
        sys.exit(str(failure))
    os._exit(0)  # freeing all that numba has made takes up to a second
