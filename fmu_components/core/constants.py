"""Physical constants."""

ATMOSPHERE = 101325.0
GRAVITY = 9.81
