"""What every model of a chassis shares: steering and aerodynamics."""
