"""Each row's multiple of the learning rate.

A row that is updated often can take small steps, and is less noisy for it; a rare one needs large
steps to arrive at all. Adagrad learns that from the gradients. Here the counts tell it beforehand,
at no cost in the kernel.
"""

from typing import NamedTuple

import numpy as np

from gramvec.store.matrices import Array

from ..options import Options
from ..subwords import Subwords

USUAL_VISITS = 5000  # over the whole run; a row with this many has a multiple of 1
POWER = 0.3
MOST = 3.0
SCALE = {"skipgram": 0.55, "cbow": 1.0}  # skip-gram takes a step for each word of a window
MOST_TARGETS = 120  # of a window: a step sums their gradients, so with more the rates are lowered
CROWDING = {"skipgram": 1.0, "cbow": 0.5}  # by their excess to this power


class Rates(NamedTuple):
    """A word's gradient is multiplied by `words`, then by the rate of each row that it goes to."""

    contexts: Array
    words: Array
    own: Array
    ngrams: Array  # by key


def choose(visits: Array, subwords: Subwords, options: Options) -> Rates:
    targets = (options.window + 1) * (options.negatives + 1)
    crowded = min(1, MOST_TARGETS / targets) ** CROWDING[options.method]
    words = SCALE[options.method] * crowded * np.minimum(MOST, (USUAL_VISITS / visits) ** POWER)
    ngrams = np.minimum(1, (USUAL_VISITS / subwords.evidence) ** POWER)
    return Rates(words, words, np.ones(len(visits)), ngrams)
