"""Road height and friction, as data inside the tire FMU."""
