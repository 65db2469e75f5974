"""Optimises lowered kernels as one program and emits an object file. Runs as a child process of the build.

python -m fmu_components.export.codegen BITCODE TRIPLE CPU SUFFIX OBJECT

SUFFIX is appended to the symbols of the kernels.
"""

import sys
from pathlib import Path

import llvmlite.binding as llvm

_MANY_ARGUMENTS = 6


def emit_object(bitcode: bytes, triple: str, cpu: str, suffix: str) -> bytes:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu, opt=3, reloc="pic", codemodel="small")
    module = llvm.parse_bitcode(bitcode)
    module.triple, module.data_layout = triple, str(machine.target_data)
    for function in module.functions:
        if suffix and not function.is_declaration and function.linkage != llvm.Linkage.internal:
            function.name += suffix
        # numba passes a tuple as one argument a number, so a call of a block helper costs more than its arithmetic.
        kinds = [argument.type for argument in function.arguments]
        is_wide = any(kind.is_vector or kind.is_array for kind in kinds)
        if not function.is_declaration and (is_wide or sum(not kind.is_pointer for kind in kinds) >= _MANY_ARGUMENTS):
            function.add_function_attribute("alwaysinline")
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.slp_vectorization = options.loop_vectorization = True
    options.inlining_threshold = 2000
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    return bytes(machine.emit_object(module))


if __name__ == "__main__":
    Path(sys.argv[5]).write_bytes(emit_object(Path(sys.argv[1]).read_bytes(), *sys.argv[2:5]))
