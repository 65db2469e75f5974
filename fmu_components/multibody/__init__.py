"""The general multibody engine. It knows nothing of vehicles."""
