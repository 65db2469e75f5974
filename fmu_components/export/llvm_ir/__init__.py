"""Reads the text of LLVM modules, for the translator to C and for the vectorizer."""
