"""CBOW: the mean of the words around a word predicts it.

A word's mean is read once, as the window reaches it. Its gradients gather in a ring of rows, and
are written once, as the window leaves it.
"""

import numpy as np

from gramvec.arrays import Array
from gramvec.kernels.jit import inline, kernel
from gramvec.kernels.simd import stack

from .lines import BREAK
from .prefetching import ROOM, look_ahead
from .row import add, axpy, load, store, zeros
from .sampling import Chunk, Sampler, add_negatives, window
from .update import Network, contrast, read, settles, step_at, write


@inline
def ring_size(window: int) -> int:
    size = 2
    while size <= 2 * window:
        size *= 2
    return size


@kernel
def cbow(network: Network, sampler: Sampler, chunk: Chunk, hidden: Array) -> tuple[float, int]:
    """As `skipgram`. After two rows, `hidden` holds the ring's means and its gradients."""
    text, reach, mask = chunk.text, sampler.window, ring_size(sampler.window) - 1
    means, gradients = hidden[2:], hidden[3 + mask :]
    targets, scratch = stack(1 + sampler.pool, np.uint32), stack(2 + 2 * sampler.pool, np.float32)
    ahead = stack(ROOM + sampler.fresh, np.uint32)
    losses, samples = 0.0, 0
    for centre in range(-reach, len(text) + reach + 1):
        leaving, entering = centre - reach - 1, centre + reach
        if leaving >= 0 and text[leaving] != BREAK:
            write(network, text[leaving], load(gradients, leaving & mask))
        if entering < len(text) and text[entering] != BREAK:
            mean = read(network, text[entering], settles(network, chunk, entering))
            store(means, entering & mask, mean)
            store(gradients, entering & mask, zeros(hidden))
        if not 0 <= centre < len(text) or text[centre] == BREAK:
            continue
        first, last = window(chunk, sampler, centre)
        if first == last:
            continue
        targets[0] = text[centre]
        chosen = targets[: add_negatives(chunk, sampler, centre, targets, 1)]
        coming = ahead[: look_ahead(network, sampler, chunk, centre, reach + 2, ahead)]

        h = zeros(hidden)
        for i in range(first, last):
            h = axpy(1 / (last - first), load(means, i + (i >= centre) & mask), h)
        store(hidden, 0, h)
        step = step_at(chunk, sampler, centre, scratch)
        gradient, loss = contrast(network, hidden, chosen, 1, step, coming)
        losses, samples = losses + loss, samples + step.measured
        for i in range(first, last):
            add(gradients, i + (i >= centre) & mask, 1.0, gradient)
    return losses, samples
