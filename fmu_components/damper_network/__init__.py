"""The dynamic damper: a network of local linear models, and its fit to a dyno log."""
