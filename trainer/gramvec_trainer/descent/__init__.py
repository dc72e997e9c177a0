"""Gradient descent, for skip-gram and CBOW. It starts in fit.py, and its steps are in kernels/."""
