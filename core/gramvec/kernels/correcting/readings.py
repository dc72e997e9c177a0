"""Listing the words that each stretch of a query may be.

The query's spaces are taken out. A word that ends inside a token then pays for a missing space,
and one that runs on into the next token pays for a stray one.
"""

import math

import numpy as np

from ...store.arrays import Lexicon, Words
from ...store.hash_table import SEED
from ...store.matrices import Array
from ..edits import EDIT_FEATURES, MAX_LETTERS, decode
from ..jit import inline, kernel, subroutine
from ..keys import continues, find_keyed, find_word, mix, signed, word_at
from ..near_words import MAX_CANDIDATES, MIN_LETTERS, near_words
from ..simd import span, stack
from ..table import home
from .chances import word_chance
from .records import Favourites, Language, Mark
from .slips import ACCENT, letter_set, slip_cost, within

MAX_JOINED = 3  # tokens in one word
MAX_BYTES = 4 * MAX_LETTERS
MAX_TRIED = 96  # candidates for one stretch...
MAX_KEPT = 6  # ...of which the likeliest are kept
MIN_HALF = 3  # bytes of the sound half of a token that has a slip and lacks a space
MAX_COST = 21.0
COMMON = 1e-6  # a word with this chance is never two of which one is a fragment
HOPELESS = 13.0  # nats behind the typed word: no neighbours make up for so much


@inline
def _letter_count(word: Array) -> int:
    count = 0
    for i in range(len(word)):
        count += not continues(word, i)
    return count


@inline
def _reluctance(language: Language, tokens: Array, i: int) -> float:
    """What it costs to change a token at all."""
    token, weights = tokens[i], language.weights
    trusted = token.marks & Mark.TRUSTED.value > 0
    cost: float = weights.known * trusted + weights.name * (token.marks & Mark.NAME.value > 0)
    return cost


@inline
def _joins(tokens: Array, i: int) -> bool:
    """Whether a word may run on from this token into the next."""
    if i + 1 == len(tokens):
        return False
    joins: bool = tokens[i + 1].marks & (Mark.SPACED.value | Mark.FIXED.value) == Mark.SPACED.value
    return joins


@inline
def _add(
    readings: Array, count: int, start: int, end: int, word_id: int, chance: float, cost: float
) -> int:
    if count == len(readings):
        return count
    reading = readings[count]
    reading.start, reading.end, reading.word_id = start, end, word_id
    reading.chance, reading.cost, reading.as_typed = chance, cost, False
    return count + 1


@inline
def _add_once(ids: Array, count: int, word_id: int) -> int:
    repeated = False
    for i in range(count):
        repeated |= ids[i] == word_id
    if repeated or word_id < 0 or count == len(ids):
        return count
    ids[count] = word_id
    return count + 1


@inline
def _candidates(
    lexicon: Lexicon, favourites: Favourites, typed: Array, slips: int, ids: Array
) -> int:
    edits = stack(MAX_CANDIDATES * EDIT_FEATURES, np.float32)
    count = near_words(lexicon, typed, ids, edits)
    letters, lengths, sets = letter_set(typed), favourites.lengths, favourites.letter_sets
    passes = stack(len(lengths), np.uint8)
    for i in range(len(lengths)):  # without a branch, so that it is vectorised
        passes[i] = (abs(lengths[i] - len(typed)) <= slips) & within(letters, sets[i], slips)
    for i in range(len(lengths)):
        if passes[i]:
            count = _add_once(ids, count, favourites.ids[i])
    return count


@inline
def _add_shorter(words: Words, word: Array, ids: Array, count: int) -> int:
    """Add the words of one letter less, which are too short for the table of near words."""
    rest, start = stack(MAX_BYTES, np.uint8), 0
    for end in range(1, len(word) + 1):
        if not continues(word, end):
            size = len(word) - (end - start)
            for i in range(size):
                rest[i] = word[i if i < start else i + end - start]
            count, start = _add_once(ids, count, find_word(words, span(rest, 0, size))), end
    return count


@inline
def _differs_at_end(a: Array, b: Array) -> bool:
    """Whether two words are the same but for a last letter."""
    shared = 0
    while shared < min(len(a), len(b)) and a[shared] == b[shared]:
        shared += 1
    return shared + 1 >= max(len(a), len(b))


@subroutine
def _add_near(
    lexicon: Lexicon,
    language: Language,
    text: Array,
    stretch: tuple[int, int],
    cost: float,
    doubted: bool,
    least: float,
    readings: Array,
    count: int,
) -> int:
    """Add the words that a stretch may be a slip for. Only a `doubted` one is searched widely.

    `least` is the lowest score that is worth adding.
    """
    (start, end), typed, meant = stretch, stack(MAX_LETTERS, np.int64), stack(MAX_LETTERS, np.int64)
    typed = typed[: decode(span(text, start, end), typed)]
    if len(typed) < MIN_LETTERS:
        return count
    ids, costs = stack(MAX_TRIED, np.int64), stack(MAX_TRIED, np.float64)
    scores, slips = stack(MAX_TRIED, np.float64), min(3, (len(typed) + 1) // 3) if doubted else 1
    found = _candidates(lexicon, language.favourites, typed, slips, ids)
    if len(typed) == MIN_LETTERS:
        found = _add_shorter(lexicon.words, span(text, start, end), ids, found)
    for i in range(found):
        log_chance, scores[i] = math.log(word_chance(lexicon, language, ids[i])), -math.inf
        if log_chance - cost - ACCENT < least:  # even with the cheapest slip
            continue
        letters = meant[: decode(word_at(lexicon.words, ids[i]), meant)]
        slip = slip_cost(typed, letters)
        if 0 < slip < MAX_COST and language.letters[ids[i]]:
            ending = not doubted and _differs_at_end(typed, letters)
            costs[i] = cost + slip + language.weights.ending * ending
            scores[i] = log_chance - costs[i]
    for _ in range(min(found, MAX_KEPT)):
        best = 0
        for i in range(found):
            best = i if scores[i] > scores[best] else best
        if scores[best] > least:
            chance = word_chance(lexicon, language, ids[best])
            count = _add(readings, count, start, end, ids[best], chance, costs[best])
        scores[best] = -math.inf
    return count


@inline
def _add_exact(
    lexicon: Lexicon,
    language: Language,
    text: Array,
    tokens: Array,
    i: int,
    start: int,
    readings: Array,
    count: int,
) -> int:
    """Add the known words that start at a place in token `i`, other than that token."""
    weights, last, key = language.weights, i, SEED
    cost = _reluctance(language, tokens, i) if start == tokens[i].start else 0.0
    common = tokens[i].marks & Mark.TRUSTED.value > 0 and tokens[i].chance > COMMON
    for end in range(start + 1, min(start + MAX_BYTES, len(text)) + 1):
        if end > tokens[last].end:
            if last + 1 - i == MAX_JOINED or not _joins(tokens, last):
                break
            last += 1
            cost += weights.join
        key, word = mix(key, signed(text, end - 1)), span(text, start, end)
        if continues(text, end) or (start == tokens[i].start and end == tokens[i].end):
            continue
        size = _letter_count(word)
        if common and last == i and size < MIN_LETTERS:
            continue
        word_id = find_keyed(lexicon.words, word, key, home(lexicon.words.table, key))
        if word_id >= 0 and language.letters[word_id]:
            splits = end < tokens[last].end
            fragment = weights.fragment / size if size < MIN_LETTERS else 0.0
            total = cost + fragment + weights.split * splits
            chance = word_chance(lexicon, language, word_id)
            count = _add(readings, count, start, end, word_id, chance, total)
    return count


@inline
def _add_slips(
    lexicon: Lexicon,
    language: Language,
    text: Array,
    tokens: Array,
    i: int,
    readings: Array,
    count: int,
) -> int:
    """Add the words that a token may be a slip for: alone, with the next, or in its first half."""
    token, weights, cost = tokens[i], language.weights, _reluctance(language, tokens, i)
    start, end, unseen = token.start, token.end, token.word_id < 0
    least = math.log(token.chance) - HOPELESS
    count = _add_near(lexicon, language, text, (start, end), cost, unseen, least, readings, count)
    if _joins(tokens, i) and (unseen or tokens[i + 1].word_id < 0):
        both, joined = (
            (start, tokens[i + 1].end),
            cost + weights.join + weights.space_and_slip,
        )
        count = _add_near(lexicon, language, text, both, joined, False, -math.inf, readings, count)
    for middle in range(start + MIN_HALF + 1, end - MIN_HALF + 1 if unseen else 0):
        if find_word(lexicon.words, span(text, middle, end)) >= 0:
            half, split = (start, middle), cost + weights.split + weights.space_and_slip
            count = _add_near(lexicon, language, text, half, split, False, least, readings, count)
    return count


@kernel
def list_readings(
    lexicon: Lexicon, language: Language, glued: bytes, tokens: Array, readings: Array
) -> int:
    """Fill `readings` (READING) in the order of their starts, and count them.

    `glued` is the query without spaces. Each token is among them as it was typed.
    """
    text, count, live = span(glued, 0, len(glued)), 0, 0
    for i in range(len(tokens)):
        token, first = tokens[i], count
        room = readings[: len(readings) - (len(tokens) - 1 - i)]
        count = _add(room, count, token.start, token.end, token.word_id, token.chance, 0.0)
        readings[first].as_typed = True
        fixed = token.marks & Mark.FIXED.value
        if not fixed:
            count = _add_slips(lexicon, language, text, tokens, i, room, count)
        while readings[live].end <= token.start:
            live += 1
        for start in range(token.start, token.start if fixed else token.end):
            reached = start == token.start
            for j in range(live, count):
                reached |= readings[j].end == start
            if not reached:
                continue
            count = _add_exact(lexicon, language, text, tokens, i, start, room, count)
            halves = token.word_id < 0 and token.start + MIN_HALF <= start < token.end - MIN_HALF
            if halves and find_word(lexicon.words, span(text, token.start, start)) >= 0:
                half, cost = (start, token.end), language.weights.space_and_slip
                count = _add_near(
                    lexicon, language, text, half, cost, False, -math.inf, room, count
                )
        for j in range(first, count):
            readings[j].token = i
            opens = readings[j].start == token.start
            readings[j].apart = opens and token.marks & Mark.APART.value > 0
    return count


@kernel
def describe_favourites(words: Words, ids: Array, lengths: Array, letter_sets: Array) -> None:
    letters = stack(MAX_LETTERS, np.int64)
    for i in range(len(ids)):
        lengths[i] = decode(word_at(words, ids[i]), letters)
        letter_sets[i] = letter_set(letters[: lengths[i]])
