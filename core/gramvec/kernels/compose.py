"""From a word to its vector: the stored one, or one composed from what is known of it."""

from typing import NamedTuple

import numpy as np

from ..store.arrays import Lexicon, Ngrams, mean_divisor, most_ngrams
from ..store.matrices import Array
from .jit import inline, kernel
from .keys import find_word, keys_to_rows, ngram_keys
from .records import Source
from .rows import add_row, add_rows, clear, fetch_row, length_of, rescale, row_products
from .simd import span, stack
from .spelling import NO_GUESS, best_guess

MAX_BYTES = 4000  # of a word that is composed; its keys are on the stack
CORRECTION_SHARE = 0.8  # of a repaired word's direction
SPACE, LINE_FEED = b" \n"

_divisor, _most_ngrams = inline(mean_divisor), inline(most_ngrams)


class Found(NamedTuple):
    source: int  # an Source
    word_id: int  # of the word or of its correction, or -1
    suggestion: int  # id of a word that may have been meant, or -1
    known: int  # n-grams that have a row
    total: int  # all n-grams


@inline
def compose(ngrams: Ngrams, word: Array, add: bool, out: Array) -> tuple[int, int]:
    """Count a word's known n-grams and all of them; if `add`, put their rows' mean in `out`."""
    if len(word) > MAX_BYTES:
        return 0, 0
    rows = stack(_most_ngrams(ngrams.rule, len(word) + 2), np.int64)
    total = ngram_keys(word, ngrams.rule, rows, stack(0, np.int32))
    keys_to_rows(ngrams, rows, total)
    known = 0
    for i in range(total):
        rows[np.uint64(known)] = rows[i]
        known += rows[i] >= 0
    if add:
        for i in range(known):
            fetch_row(ngrams.rows, rows[i])
        add_rows(ngrams.rows, rows[:known], 1 / _divisor(ngrams.rule.buckets, known, total), out)
    return known, total


@inline
def look_up(lexicon: Lexicon, word: Array, repair: bool, measure: bool, out: Array) -> Found:
    """Write the vector of a word (uint8, UTF-8) into `out` (float32[dim]).

    A known word's n-grams are counted only if `measure`.
    """
    word_id = find_word(lexicon.words, word)
    known = total = 0
    clear(out)
    if word_id < 0 or measure:
        known, total = compose(lexicon.ngrams, word, word_id < 0, out)
    source = Source.VOCABULARY.value if word_id >= 0 else Source.NGRAMS.value
    guess, share = NO_GUESS, 1.0
    if word_id < 0 and repair:
        guess = best_guess(lexicon, word, out, known / max(1, total), 0)
        if guess.certain:
            source, word_id, share = Source.SPELLING.value, guess.word_id, CORRECTION_SHARE
            length = row_products(lexicon.vectors, word_id, out)[1]
            rescale(out, (1 - share) * length / max(length_of(out), 1e-30))
    if word_id >= 0:
        add_row(lexicon.vectors, word_id, share, out)
    if not 0 < length_of(out) < np.inf:
        source = Source.NONE.value
    return Found(source, word_id, -1 if guess.certain else guess.word_id, known, total)


@inline
def next_of(text: Array, start: int, byte: int) -> int:
    """The place of the next such byte, or the end."""
    while start < len(text) and text[start] != byte:
        start += 1
    return start


@kernel
def word_vectors(lexicon: Lexicon, text: bytes, repair: bool, out: Array, facts: Array) -> int:
    """Write the vector of each line of `text`, and count the lines that get zeros instead.

    Those have no vector, or are several tokens and no stored word. `out` is float32[lines * dim].
    `facts` is FACTS[lines], or empty.
    """
    dim, lines = lexicon.vectors.values.shape[1], span(text, 0, len(text))
    end, unanswered = -1, 0
    for i in range(len(out) // dim):
        start = min(end + 1, len(lines))
        end = next_of(lines, start, LINE_FEED)
        word, vector = span(lines, start, end), out[i * dim : (i + 1) * dim]
        if next_of(word, 0, SPACE) < len(word) and find_word(lexicon.words, word) < 0:
            found = Found(Source.SEVERAL.value, -1, -1, 0, 0)
        elif len(word):
            found = look_up(lexicon, word, repair, len(facts) > 0, vector)
        else:
            found = Found(Source.NONE.value, -1, -1, 0, 0)
        if found.source == Source.NONE.value or found.source == Source.SEVERAL.value:
            clear(vector)
            unanswered += 1
        if len(facts):
            row = facts[i]
            row.source, row.word_id, row.suggestion = found.source, found.word_id, found.suggestion
            row.known, row.total = found.known, found.total
    return unanswered
