"""From a scenario file to a wired set of FMUs."""
