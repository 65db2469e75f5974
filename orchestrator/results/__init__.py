"""The run folder: signals, metrics, summary and report."""
