"""The REST service. `gramvec serve` runs it."""
