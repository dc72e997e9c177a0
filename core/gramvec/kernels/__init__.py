"""The code that Numba compiles. Importing Numba is slow, so the rest imports this on first use."""
