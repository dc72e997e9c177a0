"""Laying out the rows that gradient descent trains, and reading vectors back from them."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from gramvec.store.matrices import Array, slices

from ..kernels.locks import new_locks
from ..kernels.network import NO_COPY, WORD, Network, compose_all, settle_all
from ..kernels.row import as_rows, new_matrix, padded
from ..run.resources import check_memory
from ..subwords import Subwords
from .rates import Rates

SETTLINGS = 100  # a lazy word settles at least this often in a run, or its mean would go stale
LONGEST_INTERVAL = 16  # visits between settlings
HOT_WORDS = 4096  # whose context rows are copied; more gain no speed
FIRST_LENGTH = 0.1  # of a context row; the other rows start at zero


class Parameters:
    """One matrix: context rows, the groups' rows, then two rows for each lazy word.

    The kernels' rows go on past `matrix`, with so many `copies` of the hot context rows.
    """

    def __init__(
        self, subwords: Subwords, rates: Rates, visits: Array, dim: int, seed: int, copies: int = 0
    ) -> None:
        size, groups, members = len(visits), subwords.group_count, subwords.members
        group_rates = np.bincount(subwords.groups, rates.ngrams, groups).astype(np.float64)
        group_rates[:size] += rates.own
        member_rates = group_rates[members.items] * rates.words[members.owners()]
        # Each key's part of whatever its group learns.
        self.shares = (rates.ngrams / np.maximum(group_rates[subwords.groups], 1e-30)).astype("f4")

        intervals = np.minimum(LONGEST_INTERVAL, visits / SETTLINGS)
        lazy = int(np.sum(intervals > 1.5)) if len(subwords.keys) else 0
        check_memory(4 * padded(dim) * 2 * (size + groups + lazy))
        self.hot_words = min(size, HOT_WORDS)
        shared, copy_rows = size + groups + 2 * lazy, 2 * self.hot_words + 1
        self.copy_starts = [shared + i * copy_rows for i in range(copies)]
        rows = new_matrix(shared + copies * copy_rows, dim)
        self.matrix = rows[:shared]
        self.contexts, self.groups = self.matrix[:size, :dim], self.matrix[size:, :dim][:groups]
        rng, width = np.random.default_rng([seed, 2]), FIRST_LENGTH * (12 / dim) ** 0.5
        for part in slices(size, dim):
            self.contexts[part] = (rng.random(self.contexts[part].shape, np.float32) - 0.5) * width

        words = np.zeros(size, WORD)
        words["start"], words["end"] = members.starts[:-1], members.starts[1:]
        words["share"] = 1 / subwords.sizes
        words["gain"] = np.add.reduceat(member_rates, members.starts[:-1]) / subwords.sizes
        words["settling"] = np.minimum(1, 1 / intervals) * ((1 << 31) - 1)
        self.network = Network(
            as_rows(rows, dim),
            rates.contexts.astype(np.float32),
            words,
            (members.items + size).astype(np.uint32),
            member_rates.astype(np.float32),
            lazy,
            size + groups,
            new_locks(max(lazy, self.hot_words)),
            NO_COPY,
        )

    def vectors(self, threads: int = 1) -> Array:
        """Each word's mean. This also brings the lazy words' rows and means up to date."""
        size, dim = self.contexts.shape
        vectors = new_matrix(size, dim)
        rows = as_rows(vectors, dim)
        settle_all(self.network)
        with ThreadPoolExecutor(threads) as pool:
            parts = slices(size, dim, cells=1 << 19)
            list(pool.map(lambda part: compose_all(self.network, part.start, rows[part]), parts))
        return vectors[:, :dim]

    def take_rows(self, groups: Array, shares: Array) -> Array:
        """A share of each of these groups, which ascend. They move in place, to save memory."""
        for part in slices(len(groups), self.groups.shape[1]):
            self.groups[part] = self.groups[groups[part]] * shares[part, None]
        return self.groups[: len(groups)]
