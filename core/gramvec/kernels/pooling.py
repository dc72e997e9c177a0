"""From texts to their vectors: the weighted mean of their terms' unit vectors."""

import enum
import math
from typing import NamedTuple

import numpy as np

from ..store.arrays import Lexicon
from ..store.matrices import Array
from ..store.rows import Rows
from .chunks import FULL, number_chunks
from .jit import inline, kernel, subroutine
from .rows import clear, fetch_row, rescale
from .simd import accumulate, at, prefetch, products, span, stack
from .terms import END, Memory, Phrases, expand, join_phrases, measure_unseen
from .terms import frequency_weight as frequency_weight

NEW_CHUNKS = -2
RUN = 64  # terms whose rows are fetched from memory together


class Scaling(enum.IntEnum):
    """What a text's weighted sum is divided by."""

    WEIGHT = 0
    LENGTH = 1
    NOTHING = 2


class Batch(NamedTuple):
    """Scratch space for some texts, and what is counted of them."""

    chunks: Array  # int32: ids
    terms: Array  # int32
    size: Array  # int64[1]: of `chunks`
    sources: Array  # int64[len(Source)]: terms by where their vectors came from
    weight: Array  # float64[1]: of the last text


@inline
def _add_rows(rows: Rows, which: Array, factors: Array, count: int, out: Array) -> None:
    """Four at a time. Both arrays have room to fill up the last four."""
    for i in range(3):
        which[np.uint64(count + i)], factors[np.uint64(count + i)] = which[0], 0
    values = rows.values
    for i in range(0, count, 4):
        j = np.uint64(i)
        w, f = span(which, j, j + 4), span(factors, j, j + 4)
        accumulate(
            out, (values[w[0]], values[w[1]], values[w[2]], values[w[3]]), (f[0], f[1], f[2], f[3])
        )


@subroutine
def _pool(memory: Memory, lexicon: Lexicon, batch: Batch, terms: Array, out: Array) -> float:
    """Write the weighted sum of one text's terms, and return the sum of their weights."""
    words, weight = len(lexicon.words.counts), 0.0
    known_rows, unseen_rows = stack(RUN + 4, np.uint32), stack(RUN + 4, np.uint32)
    known_factors, unseen_factors = stack(RUN + 4, np.float32), stack(RUN + 4, np.float32)
    clear(out)
    for start in range(0, len(terms), RUN):
        known = unseen = 0
        for i in range(start, min(start + RUN, len(terms))):
            term_id = at(terms, i)
            term = memory.terms[np.uint64(term_id)]
            batch.sources[np.uint32(term.source)] += 1
            weight += term.weight
            if term_id < words:
                fetch_row(lexicon.vectors, term_id)
                known_rows[np.uint64(known)], known_factors[np.uint64(known)] = term_id, term.factor
                known += 1
            elif term.factor:
                fetch_row(memory.unseen_rows, term_id - words)
                unseen_rows[unseen], unseen_factors[unseen] = term_id - words, term.factor
                unseen += 1
        _add_rows(lexicon.vectors, known_rows, known_factors, known, out)
        _add_rows(memory.unseen_rows, unseen_rows, unseen_factors, unseen, out)
    return weight


@kernel
def text_vectors(
    memory: Memory,
    lexicon: Lexicon,
    phrases: Phrases | None,
    batch: Batch,
    text: bytes,
    learnt: int,
    scaling: int,
    out: Array,
    facts: Array,
) -> int:
    """Write each text's vector into `out`, float32[texts, dim], and count those that get zeros.

    In `text`, chunk 0 ends each text, and PADDING comes last. Returns FULL if there is no room, or
    NEW_CHUNKS if there are more than the `learnt` ones. Once those are learnt, call it again with
    no text, and with the FACTS of the new unseen tokens.
    """
    if len(text):
        batch.size[0] = number_chunks(memory.chunks, span(text, 0, len(text)), batch.chunks)
        if batch.size[0] == FULL:
            return FULL
        if memory.chunks.size[0] > learnt:
            return NEW_CHUNKS
    measure_unseen(memory, lexicon, memory.unseen.size[0] - len(facts), facts)
    terms = batch.terms
    count = expand(memory, span(batch.chunks, 0, batch.size[0]), terms)
    if count == FULL:
        return FULL
    if phrases is not None:
        count = join_phrases(memory, lexicon, phrases, terms[:count])

    for i in range(len(batch.sources)):
        batch.sources[i] = 0
    end_of_text, end, unanswered = len(lexicon.words.counts) + END, -1, 0
    for i in range(len(out)):
        start = end = end + 1
        while end < count and at(terms, end) != end_of_text:
            prefetch(memory.terms, at(terms, end))
            end += 1
        vector = out[i]
        weight = batch.weight[0] = _pool(memory, lexicon, batch, span(terms, start, end), vector)
        if weight <= 0:
            unanswered += 1
        elif scaling == Scaling.LENGTH.value:
            rescale(vector, 1 / math.sqrt(products(vector, vector)[0] + 1e-37))
        elif scaling == Scaling.WEIGHT.value:
            rescale(vector, 1 / weight)
    return unanswered
