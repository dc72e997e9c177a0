"""Skip-gram: a word's rows predict each word around it."""

import numpy as np

from gramvec.arrays import Array
from gramvec.kernels.jit import kernel
from gramvec.kernels.simd import stack

from .lines import BREAK
from .prefetching import ROOM, look_ahead
from .row import store
from .sampling import Chunk, Sampler, add_negatives, window
from .update import Network, contrast, read, settles, step_at, write


@kernel
def skipgram(network: Network, sampler: Sampler, chunk: Chunk, hidden: Array) -> tuple[float, int]:
    """Train on a chunk. Returns a sum of sampled losses, and their number."""
    text, most = chunk.text, 2 * sampler.window + sampler.pool
    targets, scratch = stack(most, np.uint32), stack(2 * most, np.float32)
    ahead = stack(ROOM + sampler.fresh, np.uint32)
    losses, samples = 0.0, 0
    for centre in range(len(text)):
        if text[centre] == BREAK:
            continue
        first, last = window(chunk, sampler, centre)
        positives = last - first
        if not positives:
            continue
        for i in range(positives):
            targets[i] = text[first + i + (first + i >= centre)]
        chosen = targets[: add_negatives(chunk, sampler, centre, targets, positives)]
        coming = ahead[: look_ahead(network, sampler, chunk, centre, 2, ahead)]

        store(hidden, 0, read(network, text[centre], settles(network, chunk, centre)))
        step = step_at(chunk, sampler, centre, scratch)
        gradient, loss = contrast(network, hidden, chosen, positives, step, coming)
        losses, samples = losses + loss, samples + step.measured
        write(network, text[centre], gradient)
    return losses, samples
