"""Choosing the n-grams that get rows, and tying together those that cannot be told apart.

N-grams that occur in exactly the same words get the same gradients, so they train as one *group*,
whose row is the sum of theirs. An n-gram of only one word joins that word's own row. The result is
the same, with half the rows to hold, update and store.
"""

from typing import NamedTuple

import numpy as np

from gramvec.store.matrices import Array
from gramvec.store.ragged import Ragged
from gramvec.writing import hashing
from gramvec.writing.hashing import Keys

from .options import Options

_OWNER_BITS = 31


class Subwords(NamedTuple):
    keys: Array  # sorted
    evidence: Array  # for each key, the summed weights of the words that have it
    groups: Array  # of each key; group i is word i's own, and the shared ones follow the words
    members: Ragged  # the groups of each word, its own first
    sizes: Array  # the rows that each word is the mean of, before they were grouped

    @property
    def group_count(self) -> int:
        return max(len(self.sizes), int(self.groups.max(initial=0)) + 1)

    def shared_rows(self) -> tuple[Keys, Array]:
        """The keys with one row for each group, and for each of those rows, one of its keys."""
        _, firsts, rows = np.unique(self.groups, return_index=True, return_inverse=True)
        return Keys(self.keys, rows), firsts


def choose(words: list[str], weights: Array, options: Options) -> Subwords:
    """Keep the `max_ngrams` with most weight."""
    encoded = [word.encode() for word in words]
    found = hashing.ngram_keys(encoded, options.metadata().rule)
    pairs = np.sort(found.items << _OWNER_BITS | found.owners())
    keys, owners = pairs >> _OWNER_BITS, (pairs & (1 << _OWNER_BITS) - 1).astype(np.int32)
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    lengths, keys = np.diff(firsts, append=len(keys)), keys[firsts]
    evidence = np.add.reduceat(weights[owners], firsts)

    # A sum of random 64-bit marks stands for a set of words.
    marks = np.random.default_rng(0).integers(1 << 64, size=len(words), dtype=np.uint64)
    signatures = np.add.reduceat(marks[owners], firsts)
    ranked = np.argsort(-evidence, kind="stable")[: options.max_ngrams]
    _, leaders, places = np.unique(
        np.concatenate([marks, signatures[ranked]]), return_index=True, return_inverse=True
    )
    groups = np.full(len(keys), -1, np.int32)
    groups[ranked] = np.argsort(np.argsort(leaders))[places[len(words) :]]
    leads = np.zeros(len(keys), bool)
    leads[ranked[leaders[leaders >= len(words)] - len(words)]] = True

    own, listed, kept = np.arange(len(words)), np.repeat(leads, lengths), groups >= 0
    member_owners = np.concatenate([own, owners[listed]])
    members = np.sort(member_owners << 32 | np.concatenate([own, groups.repeat(lengths)[listed]]))
    starts = np.concatenate([[0], np.bincount(member_owners).cumsum()])
    counted = owners if options.buckets else owners[np.repeat(kept, lengths)]
    sizes = 1 + np.bincount(counted, minlength=len(words))
    return Subwords(
        keys[kept], evidence[kept], groups[kept], Ragged(members & 0xFFFFFFFF, starts), sizes
    )
