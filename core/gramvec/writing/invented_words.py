"""Made-up words, for fits and checks that need words outside a vocabulary."""

from collections.abc import Sequence

import numpy as np


def invented(words: Sequence[str], count: int, seed: int) -> list[str]:
    """Stand-ins for unseen words: real ones with another's ending, or with a letter changed."""
    rng, made = np.random.default_rng(seed), []
    pairs, shares = rng.integers(len(words), size=(count, 2)).tolist(), rng.random(count).tolist()
    for i, ((one, other), share) in enumerate(zip(pairs, shares, strict=True)):
        a, b = words[one][:100], words[other][:100]
        at = int(share * len(a))
        ending, typo = a[: len(a) - i % 3] + b[-2 - at % 4 :], a[:at] + b[-1:] + a[at + i % 3 :]
        made.append(ending if i % 2 else typo)
    return made
