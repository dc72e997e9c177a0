"""Skip-gram: a word's rows predict each word around it."""

import math

import numpy as np

from gramvec.arrays import Array
from gramvec.kernels.jit import inline, kernel
from gramvec.kernels.simd import prefetch, stack

from .row import store
from .sampling import BREAK, Chunk, Sampler, draw, learning_rate, window
from .update import Network, contrast, loss, read, write

LOSS_EVERY = 64


@inline
def settles(network: Network, chunk: Chunk, place: int) -> bool:
    word = chunk.text[place]
    return word >= len(network.settling) or draw(chunk.seed + 2, place) < network.settling[word]


@kernel
def skipgram(network: Network, sampler: Sampler, chunk: Chunk, hidden: Array) -> tuple[float, int]:
    """Train on a chunk. Returns a sum of sampled losses, and their number."""
    text, noise = chunk.text, sampler.noise
    most = 2 * sampler.window * (1 + sampler.negatives) + 1
    targets, steps = stack(most, np.uint32), stack(most, np.float32)
    ahead = stack(sampler.fresh + 70, np.uint32)
    cursor = draw(chunk.seed, -1) % len(noise)
    turn = 0
    losses, samples = 0.0, 0
    end = len(text) - 1
    for centre in range(len(text)):
        if chunk.stop[0]:
            break
        word = text[min(centre + 12, end)]
        prefetch(network.starts, word)
        prefetch(network.context_rates, word)
        prefetch(network.settling, word)
        prefetch(network.gains, word)
        word = text[min(centre + 6, end)]
        if word != BREAK and settles(network, chunk, min(centre + 6, end)):
            start = network.starts[word]
            prefetch(network.members, start)
            prefetch(network.members, start + 16)
            prefetch(network.member_rates, start)
            prefetch(network.member_rates, start + 16)
        if text[centre] == BREAK:
            continue
        first, last = window(chunk, sampler, centre)
        if first == last:
            continue
        coming = 0
        place = min(centre + 2, end)
        word = text[place]
        if word != BREAK:
            settle = settles(network, chunk, place)
            if word < len(network.settling):
                ahead[0] = network.means + 2 * word
                ahead[1] = network.means + 2 * word + 1
                coming = 1 + settle
            if settle:
                start = network.starts[word]
                for i in range(min(64, network.starts[word + 1] - start)):
                    ahead[coming] = network.members[start + i]
                    coming += 1
        ahead[coming] = max(0, text[min(centre + sampler.window + 1, end)])
        coming += 1
        if cursor + sampler.pool + 2 * most + sampler.fresh >= len(noise):
            cursor = 0
        pool = max(sampler.pool, math.ceil(2 * sampler.window * sampler.drawn))
        for i in range(sampler.fresh):
            ahead[coming] = noise[cursor + pool + sampler.fresh + i]
            prefetch(network.context_rates, ahead[coming])
            coming += 1

        positives = last - first
        for i in range(positives):
            targets[i] = text[first + i + (first + i >= centre)]
        negatives = math.ceil(positives * sampler.drawn)
        for i in range(negatives):
            turn = turn + 1 if turn + 1 < pool else 0
            targets[positives + i] = noise[cursor + turn]
        cursor += sampler.fresh
        count, weight = positives + negatives, positives * sampler.negatives / negatives
        lr = learning_rate(chunk, centre / len(text))
        store(hidden, 0, read(network, text[centre], settles(network, chunk, centre)))
        if centre % LOSS_EVERY == 0:
            losses += loss(network, hidden, targets[:count], positives, weight)
            samples += 1
        gradient = contrast(
            network, hidden, targets[:count], positives, weight, lr, steps, ahead[:coming]
        )
        write(network, text[centre], gradient)
    return losses, samples


@kernel
def settle_all(network: Network) -> None:
    for word in range(len(network.settling)):
        read(network, word, True)
