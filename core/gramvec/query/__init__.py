"""A model, and what it answers."""
