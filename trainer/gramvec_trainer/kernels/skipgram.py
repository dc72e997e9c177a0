"""Skip-gram: a word's rows predict each word around it."""

import numpy as np

from gramvec.kernels.jit import kernel
from gramvec.kernels.simd import stack
from gramvec.store.matrices import Array

from .hot_rows import merge_in_turn
from .lines import BREAK
from .network import Network, read_mean, settles, write_gradient
from .prefetching import ROOM, look_ahead
from .sampling import Chunk, Sampler, lr_at, window, with_negatives
from .update import Losses, new_scratch, sample_loss, update


@kernel
def skipgram(network: Network, sampler: Sampler, chunk: Chunk, hidden: Array) -> Losses:
    """Train on a chunk. `hidden`, row[2], is this thread's own."""
    text, most = chunk.text, 2 * sampler.window + sampler.pool
    ids, scratch = stack(most, np.uint32), new_scratch(hidden, most)
    ahead = stack(ROOM + sampler.fresh, np.uint32)
    losses = Losses(0.0, 0)
    for centre in range(len(text)):
        merge_in_turn(network, text, centre)
        if text[centre] == BREAK:
            continue
        first, last = window(chunk, sampler, centre)
        positives = last - first
        if not positives:
            continue
        for i in range(positives):
            ids[i] = text[first + i + (first + i >= centre)]  # all but the centre
        targets = with_negatives(chunk, sampler, centre, ids, positives)
        upcoming = ahead[: look_ahead(network, sampler, chunk, centre, 2, ahead)]

        h = read_mean(network, text[centre], settles(network, chunk, centre))
        g = update(network, h, targets, lr_at(chunk, centre), scratch, upcoming)
        write_gradient(network, text[centre], g)
        losses = sample_loss(losses, centre, targets, scratch.scores)
    return losses
