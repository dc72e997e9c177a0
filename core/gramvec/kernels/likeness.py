"""The cosine of two texts' spellings: TF-IDF in which like terms count as partly the same.

    a·b = Σ over terms s of a and t of b of  weight(s) * weight(t) * likeness(s, t)
    weight = (1 + log count) * rarity

This is a soft cosine (Sidorov et al. 2014). Two terms' likeness is the cosine of their own TF-IDF
vectors, of their n-grams and the whole term. The index keeps each term's likest others, so that
only a query's terms that no item has are compared while it waits. Two such
*strangers* are never compared with each other.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..store.arrays import NgramRule, Words
from ..store.items import Lists, Spelling
from ..store.matrices import Array
from .edits import DOUBLED, EDIT_FEATURES, MAX_LETTERS, SWAPPED, decode, describe
from .item_terms import MAX_TERM, token_end, write_terms
from .jit import inline, kernel, subroutine
from .keys import find_keyed, find_word, ngram_keys, word_at, word_key
from .lists import add_list, bounds, fetch_list, list_dot, note
from .near_words import MAX_KEYS, MAX_MATCHES, near_keys
from .rows import clear
from .scan import beats, replace_worst
from .simd import span, stack
from .table import find, home, probe

GRAMS = NgramRule(minn=3, maxn=4, buckets=0, repeats=False)
MAX_LIKE = 24  # other terms that a term is like
LEAST_LIKENESS = 0.2
MAX_QUERY = 8192  # bytes of a query's tokens whose spelling counts; bounds the use of the stack
MISTYPED = 0.8  # the likeness of a typo to the term that it is taken for
MIN_MISTYPED, MIN_TWICE_MISTYPED = 4, 8  # letters

_ZERO, _NINE = b"09"


class TermSums(NamedTuple):
    """Scratch space for `lists.note`."""

    sums: Array  # float32[T + 1]; zeros between uses
    touched: Array  # uint32[T + 1]


def term_sums(terms: int) -> TermSums:
    return TermSums(np.zeros(terms + 1, np.float32), np.zeros(terms + 1, np.uint32))


def count_weight(count: Any) -> Any:
    """For numbers or arrays, as the next is."""
    return 1 + np.log(count)


def rarity(holders: Any, items: int) -> Any:
    """Of a term or an n-gram that so many of the items hold."""
    return 1 + np.log((items + 1) / (holders + 0.5))


_count_weight, _rarity = inline(count_weight), inline(rarity)


@inline
def _is_word(known: Words, term: Array) -> bool:
    """Whether a term's vector says much. That of a number or a code does not."""
    has_digit = False
    for byte in term:
        has_digit |= _ZERO <= byte <= _NINE
    return not has_digit and find_word(known, term) >= 0


@inline
def _unheard(spelling: Spelling) -> float:
    return np.float64(_rarity(0.0, len(spelling.item_terms.starts) - 1))


@subroutine
def _like_terms(
    spelling: Spelling, term: Array, own: int, shared: TermSums, ids: Array, likeness: Array
) -> None:
    """Fill a heap with the terms that are most like one, and with -1. `own` is its id, or -1."""
    keys, lists = stack(2 * (MAX_TERM + 2), np.int64), spelling.gram_terms
    keys = keys[: ngram_keys(span(term, 0, min(len(term), MAX_TERM)), GRAMS, keys, ids[:0])]
    (sums, touched), members = (shared.sums, shared.touched), lists.members
    table, unheard, count = spelling.grams, _unheard(spelling), 0
    square = (spelling.rarities[own] if own >= 0 else unheard) ** 2
    for key in keys:
        home(table, key)
    for i in range(len(keys)):
        keys[i] = find(table, keys[i], home(table, keys[i]), len(spelling.gram_rarities))
        fetch_list(lists, max(0, keys[i]))
    for gram in keys:
        part = (spelling.gram_rarities[gram] if gram >= 0 else unheard) ** 2
        square += part
        if gram >= 0:
            start, end = bounds(lists, gram)
            for j in range(start, end):
                count = note(members[j], part, sums, touched, count)
    for i in range(len(ids)):
        ids[i], likeness[i] = -1, LEAST_LIKENESS
    lengths, length = spelling.lengths, math.sqrt(square)
    least = np.float32(LEAST_LIKENESS * length)
    for other in touched[:count]:
        # Most terms share only an n-gram or two, and need no division.
        if other < len(lengths) and sums[other] > least * lengths[other] and other != own:
            cosine = float(np.float32(sums[other] / (length * lengths[other])))
            if beats(cosine, other, likeness[0], ids[0]):
                replace_worst(ids, likeness, other, cosine)
        sums[other] = 0


@kernel
def all_like_terms(
    spelling: Spelling, first: int, shared: TermSums, ids: Array, likeness: Array
) -> None:
    """A row of MAX_LIKE for each term from the `first` on."""
    for i in range(len(ids)):
        term = word_at(spelling.terms, first + i)
        _like_terms(spelling, term, first + i, shared, ids[i], likeness[i])


@kernel
def mark_words(terms: Words, known: Words, marks: Array) -> None:
    for i in range(len(marks)):
        marks[i] = _is_word(known, word_at(terms, i))


@kernel
def normalise_items(like: Lists, item_terms: Lists, values: Array) -> None:
    """Scale each item's weights to a length of 1. `values` is float32[T + 1] of zeros."""
    members, weights = item_terms.members, item_terms.weights
    for item in range(len(item_terms.starts) - 1):
        start, end = bounds(item_terms, item)
        add_list(item_terms, item, 1.0, values)
        square = 0.0
        for j in range(start, end):
            square += weights[j] * (weights[j] + list_dot(like, members[j], values))
        for j in range(start, end):
            values[members[j]] = 0
            weights[j] /= math.sqrt(square)


@subroutine
def _meant_term(spelling: Spelling, term: Array) -> int:
    """The items' term that a word unknown to them and to the model is a typo of, or -1."""
    typed, meant = stack(MAX_LETTERS, np.int64), stack(MAX_LETTERS, np.int64)
    typed = typed[: decode(term, typed)]
    if len(typed) < MIN_MISTYPED:
        return -1
    keys, edits = stack(MAX_KEYS, np.int64), stack(EDIT_FEATURES, np.float32)
    terms, best, best_holders = spelling.terms, -1, 0
    fewest = 2.0 if len(typed) >= MIN_TWICE_MISTYPED else 1.0
    for key in keys[: near_keys(typed, keys)]:
        slot = home(spelling.near, key)
        for _ in range(MAX_MATCHES):
            other, slot = probe(spelling.near, key, slot, len(terms.counts))
            if other < 0:
                break
            clear(edits)
            if describe(typed, meant[: decode(word_at(terms, other), meant)], edits):
                made, holders = edits[DOUBLED : SWAPPED + 1].sum(), terms.counts[other]
                if made < fewest or (made == fewest and holders > best_holders):
                    best, best_holders, fewest = other, holders, made
    return best


@subroutine
def _pull_by_stranger(
    spelling: Spelling, known: Words, term: Array, shared: TermSums, pulls: TermSums, count: int
) -> tuple[float, bool, int]:
    """Add the pulls of a term that no item has.

    Returns its weight, whether it is or means a word that the model knows, and the count of pulls.
    """
    ids, likeness = stack(MAX_LIKE, np.int32), stack(MAX_LIKE, np.float32)
    _like_terms(spelling, term, -1, shared, ids, likeness)
    weight, is_word = _unheard(spelling), _is_word(known, term)
    meant = -1 if is_word else _meant_term(spelling, term)
    if meant >= 0:
        weight, is_word = spelling.rarities[meant], spelling.worded[meant] != 0
        count = note(meant, weight * MISTYPED, pulls.sums, pulls.touched, count)
    for i in range(MAX_LIKE):
        if ids[i] >= 0 and ids[i] != meant:
            count = note(ids[i], weight * likeness[i], pulls.sums, pulls.touched, count)
    return weight, is_word, count


@inline
def _tally(terms: Words, text: Array, counts: TermSums, strangers: Array) -> tuple[int, int]:
    """Count the items' terms in a text of terms, and write where each other term first starts.

    Returns how many there are of either kind.
    """
    keys, starts = stack(len(strangers), np.int64), stack(len(strangers) + 1, np.int64)
    total, starts[0] = 0, 0
    while starts[total] < len(text):
        end = token_end(text, starts[total])
        keys[total], starts[total + 1] = word_key(span(text, starts[total], end)), end + 1
        home(terms.table, keys[total])
        total += 1
    found, strange = 0, 0
    for i in range(total):
        term, key = span(text, starts[i], starts[i + 1] - 1), keys[i]
        term_id = find_keyed(terms, term, key, home(terms.table, key))
        if term_id >= 0:
            found = note(term_id, 1.0, counts.sums, counts.touched, found)
            continue
        repeated = False
        for j in range(strange):
            repeated |= keys[j] == key
        keys[strange], strangers[strange] = key, starts[i]
        strange += not repeated
    return found, strange


@subroutine
def pull_terms(
    spelling: Spelling, known: Words, line: Array, shared: TermSums, pulls: TermSums
) -> tuple[int, float]:
    """Give each of the items' terms its *pull*.

    The cosine of a line of tokens with an item is then ``Σ pull * weight`` over the item's terms.
    Returns how many have one, and the share of the line's weight that is in the model's words.
    """
    line = span(line, 0, min(len(line), MAX_QUERY))
    text = stack(3 * len(line) + 2, np.uint8)
    text = text[: write_terms(line, text, 0)]
    strangers, like = stack(len(text) // 2, np.int64), spelling.like
    found, strange = _tally(spelling.terms, text, shared, strangers)
    ids, weights = stack(found, np.int64), stack(found, np.float32)
    in_words, in_all = 0.0, 1e-30
    for i in range(found):
        term = ids[i] = shared.touched[i]
        repeats, shared.sums[term] = shared.sums[term], 0
        weights[i] = spelling.rarities[term] * (_count_weight(repeats) if repeats > 1 else 1)
        in_words += weights[i] ** 2 * (spelling.worded[term] != 0)
        in_all += weights[i] ** 2
        fetch_list(like, term)

    sums, touched, members, likeness = pulls.sums, pulls.touched, like.members, like.weights
    count, square = 0, 0.0
    for i in range(found):
        count = note(ids[i], weights[i], sums, touched, count)
        start, end = bounds(like, ids[i])
        for j in range(start, end):
            count = note(members[j], weights[i] * likeness[j], sums, touched, count)
    # The query's own length. What strangers add to its other terms' pulls counts twice.
    for i in range(found):
        square -= weights[i] * sums[ids[i]]
    for first in strangers[:strange]:
        stranger = span(text, first, token_end(text, first))
        weight, is_word, count = _pull_by_stranger(spelling, known, stranger, shared, pulls, count)
        square += weight**2
        in_words += weight**2 * is_word
        in_all += weight**2
    for i in range(found):
        square += 2 * weights[i] * sums[ids[i]]
    scale = np.float32(1 / math.sqrt(square))
    for term in touched[:count]:
        sums[term] *= scale
    return count, in_words / in_all
