"""Jobs on whole files: embedding one, and scoring a model on one."""
