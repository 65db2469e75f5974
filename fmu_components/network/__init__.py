"""A schedule of FMUs as data, and the kernels that step it. The master and the whole-vehicle FMU share them."""
