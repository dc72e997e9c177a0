"""From texts to their vectors: the weighted mean of their terms' unit vectors."""

import enum
import math
from typing import NamedTuple

import numpy as np

from ..store.arrays import Lexicon
from ..store.matrices import Array
from ..store.rows import Rows
from .chunks import FULL, number_chunks
from .jit import inline, kernel
from .rows import clear, fetch_row, rescale
from .simd import accumulate, accumulate_scaled, at, prefetch, products, span
from .terms import END, PAUSED, Memory, Phrases, expand, join_phrases, measure_unseen

NEW_CHUNKS = -2
AHEAD = 16  # terms whose rows are on their way from memory
RUN = 64  # known words that are gathered before their rows are added


class Scaling(enum.IntEnum):
    """What a text's weighted sum is divided by."""

    WEIGHT = 0
    LENGTH = 1
    NOTHING = 2


class Batch(NamedTuple):
    """Scratch space for some texts, and what is counted of them."""

    chunks: Array  # int32: ids
    terms: Array  # int32
    words: Array  # uint32[RUN + 3]
    size: Array  # int64[1]: of `chunks`
    sources: Array  # int64[len(Source)]: terms by where their vectors came from
    weight: Array  # float64[1]: of the last text


@inline
def _add_words(memory: Memory, rows: Rows, word_ids: Array, count: int, out: Array) -> None:
    """Four at a time, because reading and writing `out` costs as much as reading a row."""
    for i in range(3):
        word_ids[np.uint64(count + i)] = word_ids[0]  # these count for nothing
    values, terms = rows.values, memory.terms
    for i in range(0, count, 4):
        ids = span(word_ids, i, i + 4)
        a, b, c, d = terms[ids[0]], terms[ids[1]], terms[ids[2]], terms[ids[3]]
        factors = (
            a.factor,
            b.factor * np.float32(i + 1 < count),
            c.factor * np.float32(i + 2 < count),
            d.factor * np.float32(i + 3 < count),
        )
        four = (values[ids[0]], values[ids[1]], values[ids[2]], values[ids[3]])
        accumulate_scaled(out, four, factors, (a.scale, b.scale, c.scale, d.scale))


@inline
def _fetch(memory: Memory, lexicon: Lexicon, term_id: int) -> None:
    words = len(lexicon.words.counts)
    prefetch(memory.terms, term_id)
    if term_id > words + PAUSED:
        fetch_row(memory.unseen_rows, term_id - words)
    else:
        fetch_row(lexicon.vectors, term_id)  # past the end is harmless


@inline
def _pool(
    memory: Memory, lexicon: Lexicon, batch: Batch, count: int, place: int, out: Array
) -> int:
    """Write the weighted sum of the text whose terms start at `place`, and its weight into `batch`.
    Returns where the next text starts. The batch has `count` terms."""
    words, weight, waiting = len(lexicon.words.counts), 0.0, 0
    clear(out)
    while True:
        term_id, place = at(batch.terms, place), place + 1
        _fetch(memory, lexicon, at(batch.terms, min(place + AHEAD, count - 1)))
        term = memory.terms[np.uint64(term_id)]
        batch.sources[np.uint32(term.source)] += 1
        weight += term.weight
        if term_id < words:
            batch.words[np.uint64(waiting)] = term_id
            waiting += 1
        elif term.factor:
            accumulate(out, (memory.unseen_rows.values[term_id - words],), (term.factor,))
        if term_id == words + END or waiting == RUN:
            _add_words(memory, lexicon.vectors, batch.words, waiting, out)
            waiting = 0
        if term_id == words + END:
            batch.weight[0] = weight
            return place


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
    for i in range(min(count, AHEAD)):
        _fetch(memory, lexicon, at(terms, i))
    place = unanswered = 0
    for i in range(len(out)):
        vector = out[i]
        place = _pool(memory, lexicon, batch, count, place, vector)
        weight = batch.weight[0]
        if weight <= 0:
            unanswered += 1
        elif scaling == Scaling.LENGTH.value:
            rescale(vector, 1 / math.sqrt(products(vector, vector)[0] + 1e-37))
        elif scaling == Scaling.WEIGHT.value:
            rescale(vector, 1 / weight)
    return unanswered
