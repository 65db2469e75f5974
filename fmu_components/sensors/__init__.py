"""The wheel-speed sensors."""
