"""The elastic modes of the car body."""
