"""Benchmark cases with their references."""
