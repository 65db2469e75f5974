"""The driver: open-loop controls, speed control and path following."""
