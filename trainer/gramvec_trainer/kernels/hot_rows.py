"""Keeping a thread's copy of the hot context rows close to the shared ones."""

from gramvec.kernels.jit import inline, kernel
from gramvec.store.matrices import Array

from .lines import BREAK
from .merging import Copy, merge
from .network import Network, read_mean
from .row import axpy, load, store, zeros

TURN_PLACES = 256  # of a chunk, from one merge to the next
DIRECTION_WORDS = 8  # read at each turn...
MEMORY = 0.9  # ...into a moving sum, which keeps this much of itself


@kernel
def merge_hot(network: Network, count: int) -> None:
    """Merge so many of the commonest words' rows."""
    rows, (words, first, copies, _) = network.rows, network.hot
    copy = Copy(rows[first:], rows[first + words :], rows[first + 2 * words :], copies)
    merge(rows, copy, count, network.locks)


@inline
def merge_in_turn(network: Network, text: Array, place: int) -> None:
    """Call this at every place of a chunk's text."""
    if place % TURN_PLACES == 0 and place > 0 and network.hot.words:
        _take_turn(network, text[place - DIRECTION_WORDS : place], place // TURN_PLACES)


@kernel
def _take_turn(network: Network, recent: Array, turn: int) -> None:
    rows, hot = network.rows, network.hot
    direction = axpy(MEMORY, load(rows, hot.first + 2 * hot.words), zeros(rows))
    for word in recent:
        if word != BREAK:
            direction = axpy(1.0, read_mean(network, word, False), direction)
    store(rows, hot.first + 2 * hot.words, direction)

    level = 0
    while turn % (2 << level) == 0 and level < len(hot.due) - 1:
        level += 1
    merge_hot(network, hot.due[level])
