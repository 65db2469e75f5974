"""Connections, formulas and events, and the schedule that the master runs them by."""
