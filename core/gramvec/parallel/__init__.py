"""Using several CPUs."""
