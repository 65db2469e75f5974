"""The hunt for stops that the ABS makes longer."""
