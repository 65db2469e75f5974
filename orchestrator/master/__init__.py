"""The co-simulation master. It knows FMUs only through the FMI functions."""
