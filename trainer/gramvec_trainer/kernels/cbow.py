"""CBOW: the mean of the words around a word predicts it.

A word's mean is read once, as the window reaches it. Its gradients gather in a ring of rows, and
are written once, as the window leaves it.
"""

import numpy as np

from gramvec.kernels.jit import inline, kernel
from gramvec.kernels.simd import stack
from gramvec.store.matrices import Array

from .hot_rows import merge_in_turn
from .lines import BREAK
from .network import Network, read_mean, settles, write_gradient
from .prefetching import ROOM, look_ahead
from .row import add, axpy, load, store, zeros
from .sampling import Chunk, Sampler, lr_at, window, with_negatives
from .update import Losses, new_scratch, sample_loss, update


@inline
def ring_size(window: int) -> int:
    size = 2
    while size <= 2 * window:
        size *= 2
    return size


@kernel
def cbow(network: Network, sampler: Sampler, chunk: Chunk, hidden: Array) -> Losses:
    """As `skipgram`, but `hidden` is row[2 + 2 * ring_size]: the ring's means and gradients too."""
    text, reach, mask = chunk.text, sampler.window, ring_size(sampler.window) - 1
    means, gradients = hidden[2:], hidden[3 + mask :]
    ids, scratch = stack(1 + sampler.pool, np.uint32), new_scratch(hidden, 1 + sampler.pool)
    ahead = stack(ROOM + sampler.fresh, np.uint32)
    losses = Losses(0.0, 0)
    for centre in range(-reach, len(text) + reach + 1):
        merge_in_turn(network, text, centre)
        leaving, entering = centre - reach - 1, centre + reach
        if leaving >= 0 and text[leaving] != BREAK:
            write_gradient(network, text[leaving], load(gradients, leaving & mask))
        if entering < len(text) and text[entering] != BREAK:
            mean = read_mean(network, text[entering], settles(network, chunk, entering))
            store(means, entering & mask, mean)
            store(gradients, entering & mask, zeros(hidden))
        if not 0 <= centre < len(text) or text[centre] == BREAK:
            continue
        first, last = window(chunk, sampler, centre)
        if first == last:
            continue
        ids[0] = text[centre]
        targets = with_negatives(chunk, sampler, centre, ids, 1)
        upcoming = ahead[: look_ahead(network, sampler, chunk, centre, reach + 2, ahead)]

        h = zeros(hidden)
        for i in range(first, last):
            h = axpy(1 / (last - first), load(means, i + (i >= centre) & mask), h)
        g = update(network, h, targets, lr_at(chunk, centre), scratch, upcoming)
        for i in range(first, last):
            add(gradients, i + (i >= centre) & mask, 1.0, g)
        losses = sample_loss(losses, centre, targets, scratch.scores)
    return losses
