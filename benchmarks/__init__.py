"""Benchmarks against the peers. Run each as ``python -m benchmarks NAME``."""
