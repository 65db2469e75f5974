"""The force-velocity damper."""
