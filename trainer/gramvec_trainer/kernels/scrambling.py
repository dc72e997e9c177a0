"""SplitMix64's finaliser, from which both random numbers and keys are made."""

import numpy as np

from gramvec.kernels.jit import inline

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def scrambled(x: np.uint64) -> np.uint64:
    """Each bit of the result depends on every bit of `x`."""
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return x ^ x >> np.uint64(31)
