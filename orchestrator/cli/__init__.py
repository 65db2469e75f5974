"""The jounce command."""
