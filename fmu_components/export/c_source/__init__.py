"""C source FMUs: kernels translated from LLVM bitcode to C99, and the files of an FMU's sources folder."""
