"""Words seen too seldom for the vocabulary: choosing them, and giving them vectors."""
