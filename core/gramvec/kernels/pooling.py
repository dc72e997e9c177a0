"""From the tokens of a text to its vector: the weighted mean of their unit vectors."""

import numpy as np

from ..store.arrays import Lexicon
from ..store.matrices import Array
from .compose import LINE_FEED, SPACE, look_up, next_of
from .jit import inline, kernel
from .records import Source
from .rows import clear, length_of, rescale
from .simd import accumulate, span, stack

RARE = 1e-3  # a word with this share of the corpus weighs half in a text


@inline
def frequency_weight(count: int, tokens: int) -> np.float32:
    return np.float32(RARE / (RARE + count / tokens))


@inline
def weight_of(lexicon: Lexicon, word_id: int) -> np.float32:
    """A known word's weight in a text."""
    if len(lexicon.weights):
        return np.float32(lexicon.weights[word_id])
    return frequency_weight(lexicon.words.counts[word_id], lexicon.tokens)


@kernel
def text_vectors(
    lexicon: Lexicon, text: bytes, means: int, weighted: bool, out: Array, sources: Array
) -> int:
    """Write the vector of each line of tokens, and count the lines that get zeros instead.

    `out` is float32[lines * dim]. Each token is counted in `sources`, int64[len(Source)].
    """
    dim, lines = lexicon.vectors.values.shape[1], span(text, 0, len(text))
    vector = stack(dim, np.float32)
    line_end, unanswered = -1, 0
    for i in range(len(out) // dim):
        line_start = min(line_end + 1, len(lines))
        line_end = next_of(lines, line_start, LINE_FEED)
        line, pooled = span(lines, line_start, line_end), out[i * dim : (i + 1) * dim]
        clear(pooled)
        end, total_weight = -1, 0.0
        while end < len(line):
            start = end + 1
            end = next_of(line, start, SPACE)
            if start == end:
                continue
            found = look_up(lexicon, span(line, start, end), means, True, False, vector)
            sources[found.source] += 1
            if found.source != Source.NONE.value:
                weight = weight_of(lexicon, found.word_id) if weighted and found.word_id >= 0 else 1
                accumulate(pooled, (vector,), (np.float32(weight / length_of(vector)),))
                total_weight += float(weight)
        if total_weight > 0:
            rescale(pooled, 1 / total_weight)
        else:
            unanswered += 1
    return unanswered
