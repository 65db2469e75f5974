"""Elastic structures: beam frames, their reduction, and the reduced body."""
