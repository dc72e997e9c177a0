"""Giving vectors to the words that were seen too seldom for the vocabulary."""
