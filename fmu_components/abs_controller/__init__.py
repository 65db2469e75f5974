"""The threshold ABS controller."""
