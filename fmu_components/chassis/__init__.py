"""The multibody chassis."""
