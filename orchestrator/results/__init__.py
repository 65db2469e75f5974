"""The run folder: writing it as the rows arrive, and reading it back."""
