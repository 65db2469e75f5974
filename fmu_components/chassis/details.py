"""The chassis details that a scenario can switch on."""

from fmu_components.core.schema import Schema


class Details(Schema):
    """All are off by default."""
