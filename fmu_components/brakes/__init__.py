"""The hydraulic and the air brakes."""
