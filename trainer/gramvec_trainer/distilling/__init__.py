"""Refitting a model so that its text vectors agree with a teacher's."""
