"""What every component stands on: declarations, ports, vectors, tables, units and reading users' files."""
