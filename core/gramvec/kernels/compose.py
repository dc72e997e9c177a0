"""From a word to its vector: the stored one, or one composed from what is known of it."""

from typing import NamedTuple

import numpy as np

from ..store.arrays import Lexicon, Ngrams, mean_divisor, most_ngrams
from ..store.matrices import Array
from ..store.rows import Rows
from .dropped import times_dropped
from .jit import inline, kernel, subroutine
from .keys import (
    LINE_FEED,
    SPACE,
    find_rare,
    find_word,
    keys_to_rows,
    next_of,
    ngram_keys,
    word_mark,
)
from .parts import NO_PART, Part, find_parts, is_compound
from .records import Means, Source, context_weight
from .rows import add_row, add_rows, clear, fetch_row, length_of, rescale, row_products
from .simd import accumulate, at, span, stack
from .spelling import NO_GUESS, REPLACING, SUGGESTING, Evidence, best_guess
from .table import home

MAX_BYTES = 4000  # of a word that is composed; its keys are on the stack
CORRECTION_SHARE = 0.8  # of a repaired word's direction
LEAST_CLOSENESS = 0.42  # of a part that is leant on
LEAST_HALF_CLOSENESS = 0.25
LARGEST_GAP = 0.2  # in closeness, between two parts that are both leant on
TALLY_BASE = 1 << 16  # a tally is a word's known n-grams times this, plus all of them
PART_WEIGHT = 2.5  # times a part's closeness, where the n-grams weigh 1

_divisor, _most_ngrams = inline(mean_divisor), inline(most_ngrams)
_context_weight = inline(context_weight)


class Found(NamedTuple):
    """Ids are -1 where they do not apply."""

    source: int  # a Source
    word_id: int  # of the word, or of its correction
    known: int  # n-grams that have a row
    total: int  # all n-grams
    seen: int  # times that a rare word was seen
    head: int  # ids of the parts that were leant on
    tail: int
    suggestion: int  # id of a word that may have been meant
    confidence: float  # in the correction or the suggestion


@inline
def plainly(source: int, word_id: int, known: int, total: int) -> Found:
    return Found(source, word_id, known, total, 0, -1, -1, -1, 0.0)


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
def gather_evidence(lexicon: Lexicon, word: Array, spelt: Array, context: Array) -> Evidence:
    """`spelt` holds the mean of the word's n-grams. `context` is filled if the word is rare."""
    mark = word_mark(word)
    slot = home(lexicon.rare.table, mark >> 32 & 0xFFFFFFFF)
    head, tail = find_parts(lexicon, word)
    place, seen = find_rare(lexicon.rare, mark, slot), 0
    clear(context)
    if place >= 0:
        add_row(lexicon.rare.vectors, place, 1.0, context)
        seen = int(lexicon.rare.counts[place])
    return Evidence(spelt, context, seen, False, head, tail)


@inline
def _add_direction(vectors: Rows, word_id: int, weight: float, out: Array) -> float:
    """Add so much of a word's unit vector. Returns the length that the word has."""
    length = row_products(vectors, word_id, out)[1]
    add_row(vectors, word_id, weight / max(length, 1e-30), out)
    return length


@inline
def _leant_on(part: Part, other: Part, compound: bool) -> Part:
    """The two halves of a compound vouch for each other. Otherwise parts are rivals."""
    least = (
        LEAST_HALF_CLOSENESS if compound else max(LEAST_CLOSENESS, other.closeness - LARGEST_GAP)
    )
    return part if part.closeness > least else NO_PART


@subroutine
def look_up(
    lexicon: Lexicon, word: Array, means: int, whole: bool | None, tallies: Array, out: Array
) -> Found:
    """Write the vector of a word (uint8, UTF-8) into `out` (float32[D]).

    `means` is a set of Means. With None for `whole`, the code for those is left out. A known
    word's n-grams are counted only if there are `tallies`, uint32[V], which remember the counts.
    """
    word_id = find_word(lexicon.words, word)
    tally = at(tallies, word_id) if 0 <= word_id < len(tallies) else -1
    known, total = divmod(max(tally, 0), TALLY_BASE)
    clear(out)
    if word_id < 0 or tally == 0:
        known, total = compose(lexicon.ngrams, word, word_id < 0, out)
    if tally == 0 and total < TALLY_BASE:
        tallies[word_id] = known * TALLY_BASE + total
    if word_id >= 0:
        add_row(lexicon.vectors, word_id, 1.0, out)
        found = plainly(Source.VOCABULARY.value, word_id, known, total)
    elif not means:
        found = plainly(Source.NGRAMS.value, word_id, known, total)
    elif whole is None:
        return plainly(Source.DEFERRED.value, word_id, known, total)
    else:
        found = _improve(lexicon, word, means, known, total, out)
    if not 0 < length_of(out) < np.inf:
        return plainly(Source.NONE.value, word_id, known, total)
    return found


@inline
def _improve(
    lexicon: Lexicon, word: Array, means: int, known: int, total: int, out: Array
) -> Found:
    """Go on from the mean of an unseen word's n-grams, in `out`, to all that `means` allows."""
    length = length_of(out)
    evidence = gather_evidence(lexicon, word, out, stack(len(out), np.float32))
    guess = best_guess(lexicon, word, evidence) if means & Means.REPAIR.value else NO_GUESS
    if guess.confidence >= SUGGESTING and times_dropped(lexicon, word):
        guess = NO_GUESS
    if guess.confidence >= REPLACING:
        rescale(out, (1 - CORRECTION_SHARE) / max(length, 1e-30))
        rescale(out, _add_direction(lexicon.vectors, guess.word_id, CORRECTION_SHARE, out))
        source = Source.SPELLING.value
        return Found(source, guess.word_id, known, total, 0, -1, -1, -1, guess.confidence)

    guess = guess if guess.confidence >= SUGGESTING else NO_GUESS
    source, seen, head, tail = Source.NGRAMS.value, 0, NO_PART, NO_PART
    if means & Means.LEAN.value:
        seen = evidence.seen
        if guess.word_id < 0:  # the parts of a likely typo are accidents
            compound = is_compound(evidence.head, evidence.tail, len(word))
            head = _leant_on(evidence.head, evidence.tail, compound)
            tail = _leant_on(evidence.tail, evidence.head, compound)
    if seen or head.word_id >= 0 or tail.word_id >= 0:
        source = Source.RARE.value if seen else Source.PARTS.value
        rescale(out, 1 / max(length, 1e-30))
        for part in (head, tail):
            if part.word_id >= 0:
                weight = PART_WEIGHT * part.closeness
                part_length = _add_direction(lexicon.vectors, part.word_id, weight, out)
                length = length or part_length
        if seen:
            context_length = length_of(evidence.context)
            weight = _context_weight(seen) / max(context_length, 1e-30)
            accumulate(out, (evidence.context,), (np.float32(weight),))
            length = length or context_length
        rescale(out, length / max(length_of(out), 1e-30))
    parts = head.word_id, tail.word_id
    return Found(source, -1, known, total, seen, *parts, guess.word_id, guess.confidence)


@kernel
def word_vectors(
    lexicon: Lexicon,
    tallies: Array,
    text: bytes,
    means: int,
    whole: bool | None,
    out: Array,
    facts: Array,
) -> int:
    """Write the vector of each line of `text`, and count the lines that get zeros instead.

    Those have no vector, or are several tokens and no stored word. `out` is float32[lines * dim].
    `facts` is FACTS[lines], or empty. Returns -1 if a word needs the `whole` of `look_up`.
    """
    dim, lines = lexicon.vectors.values.shape[1], span(text, 0, len(text))
    end, unanswered, tallies = -1, 0, tallies if len(facts) else tallies[:0]
    for i in range(len(out) // dim):
        start = min(end + 1, len(lines))
        end = next_of(lines, start, LINE_FEED)
        word, vector = span(lines, start, end), out[i * dim : (i + 1) * dim]
        if next_of(word, 0, SPACE) < len(word) and find_word(lexicon.words, word) < 0:
            found = plainly(Source.SEVERAL.value, -1, 0, 0)
        elif len(word):
            found = look_up(lexicon, word, means, whole, tallies, vector)
        else:
            found = plainly(Source.NONE.value, -1, 0, 0)
        if found.source == Source.DEFERRED.value:
            return -1
        if found.source == Source.NONE.value or found.source == Source.SEVERAL.value:
            clear(vector)
            unanswered += 1
        if len(facts):
            row = facts[i]
            row.source, row.word_id, row.seen = found.source, found.word_id, found.seen
            row.known, row.total = found.known, found.total
            row.head, row.tail = found.head, found.tail
            row.suggestion, row.confidence = found.suggestion, found.confidence
    return unanswered
