"""Tokenisers, and the text of queries."""
