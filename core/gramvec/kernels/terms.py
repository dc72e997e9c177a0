"""From the chunks of a text to its terms, which are what pooling adds up.

With V words, a term below V is that word, and V + i is the i-th distinct unseen token. The first
two of those are no tokens: the end of a text, and a pause, which no phrase may cross.
"""

from typing import NamedTuple

import numpy as np

from ..store.arrays import Lexicon
from ..store.matrices import Array
from ..store.rows import Rows
from .chunks import FULL, STEP, ChunkTable, number_chunks
from .jit import inline, kernel
from .keys import LINE_FEED, SPACE, find_word
from .records import Source, frequency_weight
from .rows import add_row, clear, fetch_row, length_of, scale_of
from .simd import at, span
from .table import home, probe

END, PAUSED = 0, 1  # above V
UNCOUNTED = int(Source.SEVERAL)  # the source of those two
TERM = np.dtype(
    [
        ("scale", "f4"),  # of its stored row
        ("factor", "f4"),  # its weight over its vector's length
        ("weight", "f4"),  # 0 if it has no vector
        ("source", "i2"),
        ("measured", "i2"),  # whether the rest has been worked out
    ]
)


class Memory(NamedTuple):
    """What is known of the chunks and unseen tokens that have been met."""

    chunks: ChunkTable
    starts: Array  # int32[chunks + 1]: chunk i is ``chunk_terms[starts[i]:starts[i + 1]]``
    chunk_terms: Array  # int32
    unseen: ChunkTable
    unseen_rows: Rows  # float32[U, dim]
    terms: Array  # TERM[V + U]
    weighted: bool
    pause: int  # the one-byte token that stands for a pause, or -1


class Phrases(NamedTuple):
    """A tree of the vocabulary's phrases. A node below V is a first word, and V + i is branch i."""

    table: Array  # int32 hash table: `branch_key` -> branch
    parents: Array  # int32[branches]: the node that each grows from
    words: Array  # int32[branches]: the word that it adds
    phrases: Array  # int32[branches]: the id of the phrase that ends there, or -1


def branch_key(node: int, word_id: int) -> int:
    return node * 0x2545F491 + word_id & 0xFFFFFFFF


_branch_key, _frequency_weight = inline(branch_key), inline(frequency_weight)


@inline
def weight_of(lexicon: Lexicon, word_id: int) -> np.float32:
    """A known word's weight in a text."""
    if len(lexicon.weights):
        return np.float32(lexicon.weights[word_id])
    return np.float32(_frequency_weight(lexicon.words.counts[word_id], lexicon.tokens))


@inline
def _measure_word(memory: Memory, lexicon: Lexicon, word_id: int) -> None:
    term = memory.terms[word_id]
    if term.measured:
        return
    vector = memory.unseen_rows.values[END]  # no token's, so free as scratch space
    clear(vector)
    add_row(lexicon.vectors, word_id, 1.0, vector)
    length = length_of(vector)
    term.source, term.measured = Source.NONE.value, 1
    if 0 < length < np.inf:
        term.weight = weight_of(lexicon, word_id) if memory.weighted else 1
        term.scale, term.factor = scale_of(lexicon.vectors, word_id), term.weight / length
        term.source = Source.VOCABULARY.value


@kernel
def learn_chunks(memory: Memory, lexicon: Lexicon, first: int, lines: bytes, unseen: Array) -> int:
    """Note the terms of the chunks from `first` on, whose tokens are `lines`. Returns 0, or FULL.

    New unseen tokens join `memory.unseen`. `unseen` (uint8) is scratch space for `lines` and STEP.
    """
    text, words = span(lines, 0, len(lines)), len(lexicon.words.counts)
    chunk, first_term = first, at(memory.starts, first)
    count, start, size = first_term, 0, 0
    for end in range(len(text)):
        if text[end] != SPACE and text[end] != LINE_FEED:
            continue
        if start < end:
            if count + 1 == len(memory.chunk_terms):
                return FULL
            term = find_word(lexicon.words, span(text, start, end))
            if end - start == 1 and text[start] == memory.pause:
                term = words + PAUSED
            elif term < 0:
                for i in range(start, end + 1):
                    unseen[size], size = text[i], size + 1
            memory.chunk_terms[count], count = term, count + 1
        if text[end] == LINE_FEED:
            chunk += 1
            memory.starts[chunk] = count
        start = end + 1

    for i in range(size, size + STEP):
        unseen[i] = SPACE
    ids = memory.chunk_terms[count:]  # still free
    if number_chunks(memory.unseen, span(unseen, 0, size + STEP), ids) == FULL:
        return FULL
    taken = 0
    for i in range(first_term, count):
        fetch_row(lexicon.vectors, max(0, memory.chunk_terms[min(i + 8, count - 1)]))
        if memory.chunk_terms[i] < 0:
            memory.chunk_terms[i], taken = words + ids[taken], taken + 1
        elif memory.chunk_terms[i] < words:
            _measure_word(memory, lexicon, at(memory.chunk_terms, i))
    return 0


@inline
def measure_unseen(memory: Memory, lexicon: Lexicon, first: int, facts: Array) -> None:
    """Of the unseen tokens from `first` on, whose rows have been written. `facts` is FACTS."""
    for i in range(len(facts)):
        term = memory.terms[len(lexicon.words.counts) + first + i]
        term.source, term.measured = facts[i].source, 1
        if term.source != Source.NONE.value:
            correction = facts[i].word_id
            weighted = memory.weighted and correction >= 0
            term.weight = weight_of(lexicon, int(correction)) if weighted else 1
            term.factor = term.weight / length_of(memory.unseen_rows.values[first + i])


@inline
def expand(memory: Memory, chunks: Array, terms: Array) -> int:
    """Write the terms of these chunks and count them, or return FULL."""
    count = 0
    for i in range(len(chunks)):
        start, end = at(memory.starts, chunks[i]), at(memory.starts, chunks[i] + 1)
        if count + end - start >= len(terms):
            return FULL
        terms[np.uint64(count)] = at(memory.chunk_terms, start)
        if end - start > 1:  # seldom, and a loop is slow to enter
            for j in range(1, end - start):
                terms[np.uint64(count + j)] = at(memory.chunk_terms, start + j)
        count += end - start
    return count


@inline
def _branch(phrases: Phrases, node: int, word_id: int) -> int:
    key = _branch_key(node, word_id)
    slot = home(phrases.table, key)
    while True:
        branch, slot = probe(phrases.table, key, slot, len(phrases.words))
        if branch < 0 or (phrases.parents[branch] == node and phrases.words[branch] == word_id):
            return branch


@inline
def join_phrases(memory: Memory, lexicon: Lexicon, phrases: Phrases, terms: Array) -> int:
    """Put the longest phrase in place of its words, from the left, and count the terms left."""
    words, count, start = len(lexicon.words.counts), 0, 0
    while start < len(terms):
        term = node = at(terms, start)
        end = start + 1
        for i in range(end, len(terms) if term < words else 0):
            branch = _branch(phrases, node, at(terms, i))
            if branch < 0:
                break
            node = words + branch
            if phrases.phrases[branch] >= 0:
                term, end = at(phrases.phrases, branch), i + 1
                _measure_word(memory, lexicon, term)
        terms[count] = term
        count, start = count + 1, end
    return count
