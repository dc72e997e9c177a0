"""From a model's draft to its file."""
