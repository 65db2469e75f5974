"""Linear models of a wired system."""
