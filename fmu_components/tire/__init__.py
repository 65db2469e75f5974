"""The Magic Formula tire."""
