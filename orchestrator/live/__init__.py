"""A person in the loop: the 3D view of a run, and the cockpit."""
