"""The hydraulic brakes."""
