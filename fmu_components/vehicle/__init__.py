"""What every model of a chassis shares: its variables, wheels, steering and aerodynamics."""
