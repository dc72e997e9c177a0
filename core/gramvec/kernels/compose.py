"""From words and texts to vectors."""

import numpy as np

from ..arrays import Array, Lexicon, Ngrams
from .jit import inline, kernel
from .keys import find_word, keys_to_rows, ngram_keys
from .rows import add_row, add_rows, clear, fetch_row, length_of, rescale, row_products
from .simd import accumulate, span, stack
from .spelling import correction

VOCABULARY, NGRAMS, SPELLING, NONE = range(4)  # in the order of results.SOURCES
MAX_BYTES = 4000  # of a word that is composed; its keys are on the stack
CORRECTION_SHARE = 0.8  # of a repaired word's direction
RARE = 1e-3  # a word with this share of the corpus weighs half in a text


@inline
def compose(ngrams: Ngrams, word: Array, add: bool, out: Array) -> tuple[int, int]:
    """Count a word's known n-grams and all of them; if `add`, put the mean of their rows in `out`.

    With buckets, a key without a row counts as a row of zeros, as it does once exported.
    """
    if len(word) > MAX_BYTES:
        return 0, 0
    rows = stack((len(word) + 2) * max(0, ngrams.cut.maxn - ngrams.cut.minn + 1), np.int64)
    total = ngram_keys(word, ngrams.cut, rows)
    keys_to_rows(ngrams, rows, total)
    known = 0
    for i in range(total):
        rows[np.uint64(known)] = rows[i]
        known += rows[i] >= 0
    if add:
        for i in range(known):
            fetch_row(ngrams.rows, rows[i])
        add_rows(ngrams.rows, rows[:known], 1 / (total if ngrams.cut.buckets else known), out)
    return known, total


@inline
def look_up(
    lexicon: Lexicon, word: Array, repair: bool, measure: bool, out: Array
) -> tuple[int, int, int, int]:
    """Write a word's vector. Returns its source, the id of the word or of its correction, and
    its known and total n-grams, which for a known word are counted only if `measure`."""
    word_id = find_word(lexicon.words, word)
    known = total = 0
    clear(out)
    if word_id < 0 or measure:
        known, total = compose(lexicon.ngrams, word, word_id < 0, out)
    source, weight = VOCABULARY if word_id >= 0 else NGRAMS, 1.0
    if word_id < 0 and repair:
        word_id = correction(lexicon, word, out, known / max(1, total), 0)
        if word_id >= 0:
            length = row_products(lexicon.vectors, word_id, out)[1]
            rescale(out, (1 - CORRECTION_SHARE) * length / max(length_of(out), 1e-30))
            source, weight = SPELLING, CORRECTION_SHARE
    if word_id >= 0:
        add_row(lexicon.vectors, word_id, weight, out)
    return source if 0 < length_of(out) < np.inf else NONE, word_id, known, total


@inline
def frequency_weight(count: int, tokens: int) -> np.float32:
    return np.float32(RARE / (RARE + count / tokens))


@inline
def weight_of(lexicon: Lexicon, word_id: int) -> np.float32:
    """A known word's weight in a text."""
    if len(lexicon.weights):
        return np.float32(lexicon.weights[word_id])
    return frequency_weight(lexicon.words.counts[word_id], lexicon.tokens)


@inline
def next_of(text: Array, start: int, byte: int) -> int:
    while start < len(text) and text[start] != byte:
        start += 1
    return start


@kernel
def line_vectors(
    lexicon: Lexicon, text: bytes, repair: bool, pooling: int, out: Array, facts: Array
) -> int:
    """Write a vector for each line of tokens, and count the lines that have none.

    `pooling` is 0 for words, 1 for texts, and 2 for texts as fastText pools them. A word of several
    tokens is pooled as a text. `facts`, unless empty, gets `look_up`'s results and the number of
    tokens, five numbers a line.
    """
    dim = lexicon.vectors.values.shape[1]
    lines, vector = span(text, 0, len(text)), stack(dim, np.float32)
    line_end, missing = -1, 0
    for i in range(len(out) // dim):
        start = min(line_end + 1, len(lines))
        line_end = next_of(lines, start, 10)
        line, pooled = span(lines, start, line_end), out[i * dim : (i + 1) * dim]
        # A stored word may hold spaces.
        whole = not pooling and (
            next_of(line, 0, 32) == len(line) or find_word(lexicon.words, line) >= 0
        )
        source, word_id, known, total, tokens, weights = VOCABULARY, -1, 0, 0, 0, 0.0
        clear(pooled)
        end = -1
        while end < len(line):
            start = end + 1
            end = len(line) if whole else next_of(line, start, 32)
            if start == end:
                continue
            token = span(line, start, end)
            origin, word_id, a, b = look_up(
                lexicon, token, repair, len(facts) > 0, pooled if whole else vector
            )
            known, total, tokens = known + a, total + b, tokens + 1
            source = max(source, NGRAMS if origin == NONE else origin)
            if origin != NONE:
                weighted = word_id >= 0 and pooling != 2 and not whole
                weight = weight_of(lexicon, word_id) if weighted else 1.0
                weights += weight
                if not whole:
                    accumulate(pooled, (vector,), (np.float32(weight / length_of(vector)),))
        if not weights > 0:
            source, missing = NONE, missing + 1
        elif not whole:
            rescale(pooled, 1 / weights)
        if len(facts):
            row = facts[5 * i :]
            row[0], row[1], row[2], row[3], row[4] = source, word_id, known, total, tokens
    return missing
