"""Jobs on whole files: embedding, indexing, shrinking, aligning and evaluating."""
