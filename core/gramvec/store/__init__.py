"""The model's file: its container, its schema and the groups of arrays in it."""
