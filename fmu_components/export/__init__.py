"""Turning a component into an FMU."""
