"""A user's own mechanism as an FMU."""
