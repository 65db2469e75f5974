"""Several components as one FMU."""
