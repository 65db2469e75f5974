"""From a checked scenario to a wired set of FMUs."""
