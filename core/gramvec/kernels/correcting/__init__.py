"""The kernels of `correct`: a noisy channel over all the ways to read a query.

A reading's score is the log of its words' chance (chances.py, unseen.py), less the cost of the
slips that would turn it into what was typed (slips.py). readings.py lists the words that each
stretch of letters may be, and choosing.py finds the best way through them.
"""
