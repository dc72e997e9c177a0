"""The rows that descent trains: reading a word's mean from them, and writing its gradient back.

A gradient moves a word's mean by a known multiple of itself. So a frequent word is *lazy*: it keeps
its mean in one row and steps that. Now and then it *settles*: it passes on to its rows how far the
mean has moved, and composes the mean afresh.
"""

from typing import NamedTuple

import numpy as np

from gramvec.kernels.jit import inline, kernel
from gramvec.store.matrices import Array

from .locks import try_lock, unlock
from .row import Row, add, axpy, difference, load, store, zeros
from .sampling import Chunk, draw

WORD = np.dtype(
    [
        ("start", "u4"),  # the word's rows are members[start:end]
        ("end", "u4"),
        ("share", "f4"),  # the mean is this times their sum
        ("gain", "f4"),  # and moves by this times a gradient
        ("settling", "u4"),  # for a lazy word, the chance of settling, out of 2**31
    ],
    align=True,
)


class Hot(NamedTuple):
    """The copy of the commonest words' context rows that a thread steps: see descent/copies.py."""

    words: int
    first: int  # from this row on: the copy, those rows as last merged, and the common direction
    copies: int  # that are in use at once
    due: Array  # int64: at every (2 ** i)-th turn, the first due[i] rows are merged


NO_COPY = Hot(0, 0, 1, np.zeros(1, np.int64))


class Network(NamedTuple):
    rows: Array  # row[V + groups + 2 * lazy + copies]; a word's context row is at its id
    context_rates: Array  # float32[V]
    words: Array  # WORD[V]
    members: Array  # uint32[M]: the rows of each word in turn
    member_rates: Array  # float32[M]: what a word's gradient is multiplied by, for that row
    lazy: int  # words with an id below this are lazy
    means: int  # from this row on: each lazy word's mean, and that mean when it last settled
    locks: Array  # LOCK[max(lazy, hot words)]: for settling a word, or merging its context row
    hot: Hot


@inline
def context_row(network: Network, word: int) -> int:
    return word + network.hot.first if word < network.hot.words else word


@inline
def compose(network: Network, word: int) -> Row:
    """The mean of a word's rows."""
    about, h = network.words[word], zeros(network.rows)
    for i in range(about.start, about.end):
        h = axpy(about.share, load(network.rows, network.members[i]), h)
    return h


@inline
def spread(network: Network, word: int, gradient: Row) -> None:
    """Give every row of a word the whole gradient, at that row's rate."""
    for i in range(network.words[word].start, network.words[word].end):
        add(network.rows, network.members[i], network.member_rates[i], gradient)


@inline
def settles(network: Network, chunk: Chunk, place: int) -> bool:
    """Whether the word at this place touches its own rows."""
    word = chunk.text[place]
    return bool(word >= network.lazy or draw(chunk.seed + 2, place) < network.words[word].settling)


@inline
def settle(network: Network, word: int) -> None:
    """Two threads at once would pass the same movement on twice, so only one may."""
    if not try_lock(network.locks, word):
        return
    rows, mean = network.rows, network.means + 2 * word
    before = load(rows, mean)
    moved = difference(before, load(rows, mean + 1))
    spread(network, word, axpy(1 / max(network.words[word].gain, 1e-9), moved, zeros(rows)))
    fresh = compose(network, word)
    store(rows, mean + 1, fresh)
    steps_meanwhile = difference(load(rows, mean), before)  # of other threads
    store(rows, mean, axpy(1.0, steps_meanwhile, fresh))
    unlock(network.locks, word)


@inline
def read_mean(network: Network, word: int, settling: bool) -> Row:
    if word >= network.lazy:
        return compose(network, word)
    if settling:
        settle(network, word)
    return load(network.rows, network.means + 2 * word)


@inline
def write_gradient(network: Network, word: int, gradient: Row) -> None:
    if word < network.lazy:
        add(network.rows, network.means + 2 * word, network.words[word].gain, gradient)
    else:
        spread(network, word, gradient)


@kernel
def settle_all(network: Network) -> None:
    for word in range(network.lazy):
        settle(network, word)


@kernel
def compose_all(network: Network, first: int, vectors: Array) -> None:
    """Write the means of the words from `first` on in `vectors`, row[N], and keep the lazy ones'.

    The lazy words must have settled.
    """
    for i in range(len(vectors)):
        word = first + i
        mean = compose(network, word)
        store(vectors, i, mean)
        if word < network.lazy:
            store(network.rows, network.means + 2 * word, mean)
            store(network.rows, network.means + 2 * word + 1, mean)
