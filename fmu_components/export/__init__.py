"""Turning a component into a native FMI 2.0 co-simulation FMU."""
