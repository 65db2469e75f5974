"""The vectorizer's two stages, each of which runs as a child process of the build. The first serves every platform.

python -m fmu_components.export.vectorizer.stages vectorize BITCODE SYMBOL LANES_BITCODE
python -m fmu_components.export.vectorizer.stages emit LANES_BITCODE TRIPLE CPU SUFFIX OBJECT
"""

import sys
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from fmu_components.core.errors import BAD_KERNEL
from fmu_components.export.llvm_ir.ir import UntranslatableError
from fmu_components.export.vectorizer.program import in_lanes

_TRIPLE = "x86_64-unknown-linux-gnu"
_INLINING_THRESHOLD = 1000
"""With everything inlined, a tire has several times the code, most of it copies of the road's height."""


def _pass_builder(speed_level: int) -> Any:
    options = llvm.create_pipeline_tuning_options(speed_level=speed_level)
    options.slp_vectorization = options.loop_vectorization = options.loop_interleaving = False
    options.loop_unrolling = True
    return llvm.create_pass_builder(llvm.Target.from_triple(_TRIPLE).create_target_machine(), options)


def _optimised(bitcode: bytes, symbol: str) -> str:
    """The scalar kernel, in the form that control_flow.py asks for."""
    llvm.set_option("jounce", "-replexitval=never")  # the closed form of a loop's sum takes integers of 65 bits
    llvm.set_option("jounce", "-disable-loop-idiom-all")  # a loop must not become a memset of unknown length
    llvm.set_option("jounce", "-unroll-runtime=false")
    llvm.set_option("jounce", f"-inline-threshold={_INLINING_THRESHOLD}")  # the pipeline's own option has no effect
    module = llvm.parse_bitcode(bitcode)
    module.triple = _TRIPLE
    module.data_layout = str(llvm.Target.from_triple(_TRIPLE).create_target_machine().target_data)
    for function in module.functions:
        if not function.is_declaration and function.name != symbol:
            function.linkage = llvm.Linkage.internal
    builder = _pass_builder(speed_level=2)
    builder.getModulePassManager().run(module, builder)
    passes = llvm.create_new_module_pass_manager()
    passes.add_lower_switch_pass()
    passes.add_unify_function_exit_nodes_pass()
    passes.add_loop_simplify_pass()
    passes.add_lcssa_pass()
    passes.run(module, _pass_builder(speed_level=0))
    return str(module)


def vectorize(bitcode: bytes, symbol: str) -> bytes:
    """LLVM only tidies the result. Its instruction combiner would narrow the masks to bits, which AVX2 lacks."""
    module = llvm.parse_assembly(in_lanes(_optimised(bitcode, symbol), symbol))
    module.verify()
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_aggressive_dce_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, _pass_builder(speed_level=0))
    return bytes(module.as_bitcode())


def emit(bitcode: bytes, triple: str, cpu: str, suffix: str) -> bytes:
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu, opt=2, reloc="pic", codemodel="small")
    module = llvm.parse_bitcode(bitcode)
    module.triple, module.data_layout = triple, str(machine.target_data)
    for function in module.functions:
        if not function.is_declaration and function.linkage != llvm.Linkage.internal:
            function.name += suffix
    return bytes(machine.emit_object(module))


if __name__ == "__main__":
    stage, source, *arguments, output = sys.argv[1:]
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    try:
        run = vectorize if stage == "vectorize" else emit
        Path(output).write_bytes(run(Path(source).read_bytes(), *arguments))
    except UntranslatableError as error:
        print(f"uses {error}, which cannot run in SIMD lanes", file=sys.stderr)
        sys.exit(BAD_KERNEL)
