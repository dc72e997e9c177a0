"""A text's spelling, as a TF-IDF vector.

A token gives its *terms*: itself without punctuation and, if it has several, its runs of letters
and of digits. So "kx-tg1032" meets "kxtg1032", and "16gb" meets "16 gb". A term gives its
*features*: its 4-grams, and the whole of it. A text's vector is

    Σ over its terms of  (1 + log count) * term_scale * Σ over the term's features of rarity

with the whole term's rarity counted WHOLE times. `term_scale` makes long and short terms alike.
"""

import math
from typing import NamedTuple

import numpy as np

from ..store.arrays import Words
from ..store.items import Spelling
from ..store.matrices import Array
from .edits import DOUBLED, EDIT_FEATURES, MAX_LETTERS, SWAPPED, decode, describe
from .jit import inline, kernel, subroutine
from .keys import continues, find_word, mix, signed, word_at, word_key
from .near_words import MAX_KEYS, MAX_MATCHES, near_keys
from .rows import clear
from .simd import at, span, stack
from .table import cell_of, find, home, probe

GRAM = 4  # characters
WHOLE = 2
MAX_TERM = 64  # bytes; the rest of a longer one is dropped
MAX_QUERY = 4096  # bytes of a query's tokens whose spelling counts; bounds the use of the stack
MISTYPED = 0.7  # the weight of a likely typo, and of the term that it is taken for
MIN_MISTYPED, MIN_TWICE_MISTYPED = 4, 8  # letters

_SPACE, _LINE_FEED, _OPENING, _CLOSING = b" \n<>"
_BREAK, _SILENT, _POINT, _LETTER, _DIGIT, _IDEOGRAPH = range(6)
_KINDS = np.full(256, _BREAK, np.uint8)  # of each byte
_KINDS[list(b"abcdefghijklmnopqrstuvwxyz+#")] = _KINDS[0x80:] = _LETTER
_KINDS[list(b"0123456789")] = _DIGIT
_KINDS[list(b".,")] = _POINT
_KINDS[ord("'")] = _SILENT
_KINDS[0xE4:0xEA] = _IDEOGRAPH  # each is a run of its own, as it is often a word


class Tally(NamedTuple):
    """Sums by 32-bit key, in the order in which the keys first came."""

    slots: Array  # int32 hash table of a power of two: 1 + a key's place, or 0
    keys: Array  # int64
    sums: Array  # float32


@inline
def count_weight(count: float) -> float:
    return 1 + np.log(count)  # type: ignore[no-any-return]


@inline
def term_scale(features: int) -> float:
    return 1 / np.sqrt(features - 1 + WHOLE**2)  # type: ignore[no-any-return]


@inline
def rarity(holders: float, items: int) -> float:
    return 1 + np.log((items + 1) / (holders + 0.5))  # type: ignore[no-any-return]


@inline
def _write_token(token: Array, apart: bool, out: Array, size: int) -> tuple[int, int]:
    """Write a token as one term, or its runs `apart`. Returns the new size, and the runs."""
    runs, last, length = 0, _BREAK, 0
    for i in range(len(token)):
        kind = at(_KINDS, token[i])
        if kind == _POINT:
            decimal = last == _DIGIT and i + 1 < len(token) and _KINDS[token[i + 1]] == _DIGIT
            kind = _DIGIT if decimal else _BREAK
        if kind == _BREAK:
            last = _BREAK
        if kind < _LETTER:
            continue
        if not continues(token, i):
            if kind != last or kind == _IDEOGRAPH:
                if apart and length:
                    out[np.uint64(size)], size, length = _SPACE, size + 1, 0
                runs += 1
            last = kind
        if length < MAX_TERM:
            out[np.uint64(size)], size, length = token[i], size + 1, length + 1
    out[np.uint64(size)] = _SPACE
    return size + (length > 0), runs


@inline
def _token_end(line: Array, start: int) -> int:
    while start < len(line) and at(line, start) != _SPACE and at(line, start) != _LINE_FEED:
        start += 1
    return start


@inline
def write_terms(line: Array, out: Array, size: int) -> int:
    """Add a line's terms to `out`, a space after each. They take up to ``3 * len(line) + 2``."""
    start = 0
    while start < len(line):
        end = _token_end(line, start)
        size, runs = _write_token(span(line, start, end), False, out, size)
        if runs > 1:
            size, _ = _write_token(span(line, start, end), True, out, size)
        start = end + 1
    return size


@inline
def line_end(lines: Array, start: int) -> int:
    while start < len(lines) and at(lines, start) != _LINE_FEED:
        start += 1
    return start


@kernel
def all_terms(text: bytes, out: Array, counts: Array) -> int:
    """`write_terms` for each line of tokens, with how many it has. Returns the bytes written."""
    lines, start, size = span(text, 0, len(text)), 0, 0
    for i in range(len(counts)):
        end, before = line_end(lines, start), size
        size = write_terms(span(lines, start, end), out, size)
        counts[i] = 0
        for j in range(before, size):
            counts[i] += out[j] == _SPACE
        start = min(end + 1, len(lines))
    return size


@inline
def feature_keys(term: Array, keys: Array) -> int:
    """Write the key of the whole term, then those of the 4-grams of ``<term>``. Counts them."""
    keys[0], count = word_key(term), 1
    for start in range(-1, len(term) - 2):  # -1 is "<"
        if start >= 0 and continues(term, start):
            continue
        key, letters, i = _OPENING if start < 0 else 1, int(start < 0), max(start, 0)
        while letters < GRAM and i < len(term):
            key = mix(key * 31 & 0xFFFFFFFF, signed(term, i))
            i += 1
            letters += not continues(term, i)
        if letters == GRAM or (letters == GRAM - 1 and start >= 0):
            keys[np.uint64(count)] = key if letters == GRAM else mix(key, _CLOSING)
            count += 1
    return count


@kernel
def all_feature_keys(terms: Words, keys: Array, starts: Array) -> None:
    for i in range(len(starts) - 1):
        starts[i + 1] = starts[i] + feature_keys(word_at(terms, i), keys[starts[i] :])


@inline
def _add(tally: Tally, count: int, key: int, amount: float) -> int:
    """Add to a key's sum. Takes and returns the number of distinct keys."""
    slots = tally.slots
    slot = cell_of(key, len(slots))
    while at(slots, slot) and at(tally.keys, at(slots, slot) - 1) != key:
        slot = (slot + 1) & (len(slots) - 1)
    if at(slots, slot):
        tally.sums[np.uint64(at(slots, slot) - 1)] += amount
        return count
    slots[np.uint64(slot)] = count + 1
    tally.keys[np.uint64(count)], tally.sums[np.uint64(count)] = key, amount
    return count + 1


@inline
def _empty_slots(most: int) -> int:
    slots = 16
    while slots < 2 * most:
        slots *= 2
    return slots


@subroutine
def meant_term(spelling: Spelling, known: Words, term: Array) -> int:
    """The items' term that a word unknown to them and to the model is a typo of, or -1."""
    typed, meant = stack(MAX_LETTERS, np.int64), stack(MAX_LETTERS, np.int64)
    typed = typed[: decode(term, typed)]
    if len(typed) < MIN_MISTYPED or find_word(known, term) >= 0:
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


@inline
def _add_features(tally: Tally, count: int, term: Array, weight: float, keys: Array) -> int:
    features = feature_keys(span(term, 0, min(len(term), MAX_TERM)), keys)
    weight *= term_scale(features)
    for i in range(features):
        if count < len(tally.keys):
            count = _add(tally, count, keys[i], weight * WHOLE if i == 0 else weight)
    return count


@subroutine
def query_features(
    spelling: Spelling, known: Words, line: Array, features: Array, weights: Array
) -> int:
    """The query's features that the items have too. Returns how many.

    A feature's weight is its part in the query's unit vector, times its rarity again for the
    item's side. `features` (int64) and `weights` have room for `most_features`.
    """
    line = span(line, 0, min(len(line), MAX_QUERY))
    text = stack(3 * len(line) + 2, np.uint8)
    text = text[: write_terms(line, text, 0)]
    most = len(text) // 2
    terms = Tally(
        stack(_empty_slots(most), np.int32), stack(most, np.int64), stack(most, np.float32)
    )
    starts, distinct, start = stack(most + 1, np.int64), 0, 0
    clear(terms.slots)
    while start < len(text):
        end, starts[distinct] = _token_end(text, start), start
        distinct = _add(terms, distinct, word_key(span(text, start, end)), 1.0)
        start = end + 1

    room = min(len(features), 2 * len(text))
    tally = Tally(stack(_empty_slots(room), np.int32), features[:room], weights)
    keys, table, count = stack(MAX_TERM + 1, np.int64), spelling.features, 0
    clear(tally.slots)
    for i in range(distinct):
        home(table, terms.keys[i])
    for i in range(distinct):
        term, key = span(text, starts[i], _token_end(text, starts[i])), terms.keys[i]
        weight = count_weight(terms.sums[i]) if terms.sums[i] > 1 else 1.0
        if find(table, key, home(table, key), len(spelling.rarities)) < 0:
            meant = meant_term(spelling, known, term)
            if meant >= 0:
                weight *= MISTYPED
                count = _add_features(tally, count, word_at(spelling.terms, meant), weight, keys)
        count = _add_features(tally, count, term, weight, keys)
    return _weigh(spelling, features[:count], weights)


@inline
def _weigh(spelling: Spelling, features: Array, weights: Array) -> int:
    """Turn keys and their sums into `query_features`' result."""
    table, rarities = spelling.features, spelling.rarities
    unheard = rarity(0.0, len(spelling.item_terms.starts) - 1)
    for key in features:
        home(table, key)
    square, count = 0.0, 0
    for i in range(len(features)):
        feature = find(table, features[i], home(table, features[i]), len(rarities))
        rare = rarities[feature] if feature >= 0 else unheard
        square += (weights[i] * rare) ** 2
        features[count], weights[count] = feature, weights[i] * rare * rare
        count += feature >= 0
    for i in range(count):
        weights[i] /= math.sqrt(square)
    return count


@inline
def most_features(line: Array) -> int:
    return 3 * min(len(line), MAX_QUERY) + MAX_TERM
