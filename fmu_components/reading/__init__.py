"""The input layer: every file of a user's passes through here, to become text, documents, numbers and columns."""
