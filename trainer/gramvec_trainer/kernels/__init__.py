"""The code that Numba compiles. The objective and its gradient are in update.py.

Comments give an array's type and shape as ``float32[V]``: V is the number of words, and ``row``
is one row of floats, as `row.as_rows` views it.
"""
