"""Copies of the hot context rows: one for each team of CPUs.

Every step writes the context rows of common words, and cores that share them spend their time
passing them back and forth. So each team steps a copy of its own, and merges it now and then.
"""

from collections.abc import Callable

import numpy as np

from gramvec.store.matrices import Array

from ..kernels.hot_rows import TURN_PLACES, merge_hot
from ..kernels.network import Hot, Network
from ..options import Options
from .parameters import Parameters

MOST_PULL = 32  # on one row, by all the copies together, between merges; see `pulls`
LEVELS = 9  # so a hot row waits at most 2 ** (LEVELS - 1) turns
COPY_TOKENS = 5_000_000  # of all epochs: a shorter run changes too fast for a further copy


def useful_copies(teams: int, threads: int, tokens: int) -> int:
    return min(teams, max(2, tokens // COPY_TOKENS)) if threads > 1 else 0


def pulls(counts: Array, visits: Array, context_rates: Array, options: Options) -> Array:
    """For each context row, the learning rates of all its steps, summed, for one place of text."""
    noise = counts.astype(np.float64) ** options.negative_power
    shares = visits / visits.sum() + options.negatives * noise / noise.sum()
    positives = 1 if options.method == "cbow" else options.window + 1  # on average
    found: Array = positives * shares * options.lr * context_rates
    return found


class Copies:
    def __init__(
        self, parameters: Parameters, pulls: Array, team: Callable[[], int], threads: int
    ) -> None:
        """As many as `parameters` has room for. `team` gives the calling thread's team."""
        self._team, shared, words = team, parameters.network, parameters.hot_words
        in_use = min(threads, len(parameters.copy_starts))
        # The first rows are merged together, so each counts as pulled as hard as any after it.
        hardest = np.maximum.accumulate(pulls[:words][::-1])[::-1]
        turn_pulls = hardest * TURN_PLACES * in_use
        # A row is due at a level if it cannot wait for the next, which takes twice as long.
        due = np.array([np.sum(turn_pulls * (2 << level) > MOST_PULL) for level in range(LEVELS)])
        due[-1] = words
        self.networks = [
            shared._replace(hot=Hot(words, first, in_use, due)) for first in parameters.copy_starts
        ] or [shared]

    def for_this_thread(self) -> Network:
        """Freshly merged, since no thread may have used it for long."""
        network = self.networks[self._team() % len(self.networks)]
        merge_hot(network, network.hot.words)
        return network

    def merge_all(self) -> None:
        """With all threads at rest, this leaves the shared rows with everything that was learnt."""
        for network in self.networks:
            merge_hot(network, network.hot.words)
