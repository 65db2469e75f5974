"""The scenario file: its schema, reading it, and SSP systems read as scenarios."""
