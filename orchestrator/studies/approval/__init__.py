"""The ABS tests of UN R13-H, Annex 6, as far as we remember them. This is no type approval."""
