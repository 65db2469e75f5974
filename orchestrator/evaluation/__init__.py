"""From signals to metrics and diagrams: stops, ride, manoeuvres and the energy error of couplings."""
