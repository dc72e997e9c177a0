"""Knowing which rows the next steps need, so that they arrive from memory in time."""

from gramvec.kernels.jit import inline
from gramvec.kernels.simd import prefetch
from gramvec.store.matrices import Array

from .lines import BREAK
from .network import Network, context_row, settles
from .row import fetch
from .sampling import Chunk, Sampler, pool_start

MAX_MEMBERS = 64
ROOM = MAX_MEMBERS + 3  # with the sampler's `fresh`, the most rows that `look_ahead` lists


@inline
def look_ahead(
    network: Network, sampler: Sampler, chunk: Chunk, centre: int, lead: int, ahead: Array
) -> int:
    """List the rows of the word `lead` places on, and the context rows that are about to be new, in
    `ahead`, uint32[ROOM + fresh]. Returns their number.

    The tables that lead to the rows of later words are fetched on the way.
    """
    text, end, count = chunk.text, len(chunk.text) - 1, 0
    word = text[min(centre + lead + 12, end)]
    prefetch(network.words, word)
    prefetch(network.context_rates, word)
    word = text[min(centre + lead + 4, end)]
    if word != BREAK:
        for line in range(2):
            prefetch(network.members, network.words[word].start + 16 * line)
            prefetch(network.member_rates, network.words[word].start + 16 * line)

    place = min(centre + lead, end)
    word = text[place]
    if word != BREAK:
        settle = settles(network, chunk, place)
        if word < network.lazy:
            ahead[0], ahead[1] = network.means + 2 * word, network.means + 2 * word + 1
            count = 1 + settle
            prefetch(network.locks, word * settle)
        if settle:
            about = network.words[word]
            for i in range(about.start, min(about.end, about.start + MAX_MEMBERS)):
                ahead[count] = network.members[i]
                count += 1
    ahead[count] = context_row(network, max(0, text[min(centre + sampler.window + 1, end)]))
    start = pool_start(chunk, sampler, centre) + sampler.pool
    for i in range(sampler.fresh):
        ahead[count + 1 + i] = context_row(network, sampler.noise[start + i])
        prefetch(network.context_rates, sampler.noise[start + i])
    return count + 1 + sampler.fresh


@inline
def keep_pace(rows: Array, upcoming: Array, fetched: int, done: int, total: int) -> int:
    """Fetch the share ``done / total`` of the `upcoming` rows, and return how many that is.

    They go a few at a time, so that memory works while the arithmetic does.
    """
    while fetched * total < done * len(upcoming):
        fetch(rows, upcoming[fetched])
        fetched += 1
    return fetched
