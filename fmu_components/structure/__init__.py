"""Finite-element beam frames and their Craig-Bampton reduction."""
