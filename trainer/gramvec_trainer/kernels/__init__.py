"""The code that Numba compiles. The objective is in update.py."""
