"""What a run has around it: its settings, its folder, its checkpoints and the machine's room."""
