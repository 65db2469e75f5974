"""What every component stands on: declarations, ports, vectors, tables and errors."""
