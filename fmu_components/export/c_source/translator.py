"""Optimises lowered kernels and translates them to C99. Runs as a child process of the build.

    python -m fmu_components.export.c_source.translator BITCODE C_FILE

The optimiser sees a 64-bit processor. Its layout holds on 32-bit ones too, since C gives a pointer 8 bytes of memory.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

import llvmlite.binding as llvm

from fmu_components.core.errors import BAD_KERNEL
from fmu_components.export.c_source.constants import constants_within, slot_array
from fmu_components.export.c_source.functions import definition, prototype
from fmu_components.export.c_source.instructions import external_type
from fmu_components.export.c_source.scalars import c_type, is_mathematical
from fmu_components.export.llvm_ir.ir import Function, Module, UntranslatableError
from fmu_components.export.llvm_ir.parsing import parse, python_name

_TRIPLE = "x86_64-unknown-linux-gnu"
_MANY_ARGUMENTS = 6
_ENTRY_POINTERS = ("int64_t *", "void **", "void *", "const void *")
"""As kernels.h has them."""


def optimised(bitcode: bytes) -> str:
    """Further vectors are left to the C compiler, which knows the processor."""
    llvm.initialize_all_targets()
    llvm.set_option("jounce", "-replexitval=never")  # the closed form of a loop's sum takes integers of 65 bits
    machine = llvm.Target.from_triple(_TRIPLE).create_target_machine()
    module = llvm.parse_bitcode(bitcode)
    module.triple, module.data_layout = _TRIPLE, str(machine.target_data)
    for function in module.functions:
        kinds = [argument.type for argument in function.arguments]
        is_wide = any(kind.is_vector or kind.is_array for kind in kinds)
        if not function.is_declaration and (is_wide or sum(not kind.is_pointer for kind in kinds) >= _MANY_ARGUMENTS):
            function.add_function_attribute("alwaysinline")
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.slp_vectorization = options.loop_vectorization = options.loop_interleaving = False
    options.loop_unrolling = True
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    return str(module)


def _c_names(module: Module) -> dict[str, str]:
    names = {name: f"constant_{number}" for number, name in enumerate(module.constants)}
    for number, (name, function) in enumerate(module.functions.items()):
        plain = python_name(name) if function.is_internal else name.rpartition("_")[2]
        names[name] = f"k{number}_{plain}" if function.blocks else name
    return names


def _external(function: Function) -> str:
    parameters = ", ".join(external_type(each.type) for each in function.parameters)
    return f"extern {external_type(function.result)} {function.name}({parameters or 'void'});"


def _entry(function: Function, inner: str) -> str:
    """The kernel as the hand-written C calls it."""
    kinds = [each.type for each in function.parameters]
    declared = [*_ENTRY_POINTERS, *(f"{external_type(kind)} " for kind in kinds[len(_ENTRY_POINTERS) :])]
    parameters = ", ".join(f"{type_name}v{number}" for number, type_name in enumerate(declared))
    arguments = ", ".join(f"({c_type(kind)})v{number}" for number, kind in enumerate(kinds))
    return f"int32_t {function.name}({parameters}) {{\n    return (int32_t){inner}({arguments});\n}}"


def _constants(module: Module, names: dict[str, str], code: str) -> Iterator[str]:
    """Those that the code names, each after those that it points to."""
    written: set[str] = set()

    def write(name: str) -> Iterator[str]:
        if name in module.functions:
            raise UntranslatableError("the address of a function")
        if name not in written:
            written.add(name)
            for other in constants_within(module.constants[name]):
                yield from write(other)
            yield slot_array(names[name], module.constants[name], names)

    named = set(re.findall(r"\bconstant_\d+", code))
    for name in module.constants:
        if names[name] in named:
            yield from write(name)


def translate(text: str) -> str:
    """From LLVM's text to the body of a C file."""
    module = parse(text)
    names = _c_names(module)
    defined = [each for each in module.functions.values() if each.blocks]
    externals = [each for each in module.functions.values() if not each.blocks and not is_mathematical(each.name)]
    code = "\n\n".join(definition(each, module.functions, names) for each in defined)
    declarations = [*map(_external, externals), *(f"{prototype(each, names[each.name])};" for each in defined)]
    entries = [_entry(each, names[each.name]) for each in defined if not each.is_internal]
    parts = ['#include "scalars.h"', "\n".join(declarations), *_constants(module, names, code), code, *entries]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    try:
        Path(sys.argv[2]).write_bytes(translate(optimised(Path(sys.argv[1]).read_bytes())).encode())
    except UntranslatableError as error:
        print(f"a kernel uses {error}, which has no translation to C", file=sys.stderr)
        sys.exit(BAD_KERNEL)
