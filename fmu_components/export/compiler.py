"""Compiles kernels to an object file that needs only the C runtime. Runs as a child process of the build.

    python -m fmu_components.export.compiler TRIPLE OBJECT SYMBOL=MODULE:KERNEL...

C sees each kernel as numba's inner function, `int32 SYMBOL(int64 *result, void **exception, arguments...)`.
numba's own optimiser is switched off, and the whole program is optimised once, here.
"""

import importlib
import operator
import sys
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba

from fmu_components.core.declaration import Struct
from fmu_components.core.errors import BuildError
from fmu_components.core.kernel import EXTERNALS
from fmu_components.export import lowering

_MANY_ARGUMENTS = 6
_C_RUNTIME = {
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "hypot", "cbrt"),
    *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "pow", "sqrt", "fabs", "floor", "ceil", "fmod"),
}


def _find(reference: str) -> tuple[Callable[..., Any], list[Any]]:
    """A kernel and the types of its arguments, from `module:function` or `module:Class.method`."""
    module_name, _, path = reference.partition(":")
    module = importlib.import_module(module_name)
    function = operator.attrgetter(path)(module)
    hints = typing.get_type_hints(function)
    kinds = [Struct if kind is Any else kind for name, kind in hints.items() if name != "return"]
    if "." in path:
        kinds.insert(0, getattr(module, path.partition(".")[0]))
    return function, kinds


def _innermost(message: str) -> str:
    """numba wraps an error once for each caller. Keep the cause and the line it points at."""
    cause = message.rpartition("(step: ")[2].partition("\n")[2].partition("During: Pass")[0]
    return "\n".join(line.strip() for line in cause.splitlines() if line.strip()) or message


def _lower(symbol: str, function: Callable[..., Any], kinds: list[Any]) -> Any:
    signature = numba.int64(*map(lowering.numba_type, kinds))
    try:
        compiled = numba.njit(signature, **lowering.JIT_OPTIONS)(function).overloads[signature.args]
    except numba.core.errors.NumbaError as error:
        raise BuildError(f"{function.__qualname__} does not compile: {_innermost(str(error))}") from error
    module = llvm.parse_assembly(compiled.library.get_llvm_str())
    entry = module.get_function(compiled.fndesc.mangled_name)
    entry.name, entry.visibility = symbol, llvm.Visibility.hidden
    return module


def _optimise(module: Any, machine: Any, symbols: list[str]) -> None:
    for item in (*module.functions, *module.global_variables):
        if not item.is_declaration and item.name not in symbols:
            item.linkage = llvm.Linkage.internal
    for function in module.functions:
        # numba passes a tuple as one argument a number, so a call of a block helper costs more than its arithmetic.
        if not function.is_declaration and sum(not a.type.is_pointer for a in function.arguments) >= _MANY_ARGUMENTS:
            function.add_function_attribute("alwaysinline")
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization = options.loop_vectorization = True
    options.inlining_threshold = 2000
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def _refuse_foreign_symbols(module: Any, names: str) -> None:
    allowed = _C_RUNTIME | {function.__name__ for function in EXTERNALS}
    for item in (*module.functions, *module.global_variables):
        if item.is_declaration and not item.name.startswith("llvm.") and item.name not in allowed:
            raise BuildError(f"{names} needs '{item.name}', which is not in the C runtime")


def compile_object(triple: str, entries: dict[str, str]) -> bytes:
    found = {symbol: _find(reference) for symbol, reference in entries.items()}
    lowering.register_marked_functions()
    for function in EXTERNALS:  # numba links what it compiles, although nothing runs in this process
        llvm.add_symbol(function.__name__, 1)
    module, *others = (_lower(symbol, *kernel) for symbol, kernel in found.items())
    for other in others:
        module.link_in(other)
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(opt=3, reloc="pic", codemodel="small")
    module.triple, module.data_layout = triple, str(machine.target_data)
    _optimise(module, machine, list(entries))
    _refuse_foreign_symbols(module, " or ".join(entries.values()))
    return bytes(machine.emit_object(module))


if __name__ == "__main__":
    try:
        Path(sys.argv[2]).write_bytes(compile_object(sys.argv[1], dict(pair.split("=") for pair in sys.argv[3:])))
    except BuildError as failure:
        sys.exit(str(failure))
