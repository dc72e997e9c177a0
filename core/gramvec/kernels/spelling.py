"""Spelling repair: find the known words near a typed one, and judge whether one was meant.

Two words are candidates when they share a key: that of the word, of the word less one letter, or
of its skeleton of consonants. A logistic model then gives the odds of a typo against a new word.
"""

import math
from typing import NamedTuple

import numpy as np

from ..store.arrays import Lexicon, Words
from ..store.matrices import Array
from .edits import AT_END, EDIT_FEATURES, MAX_LETTERS, base_of, decode, describe, is_vowel
from .jit import inline, kernel
from .keys import SEED, mix, word_at
from .rows import clear, length_of, row_products
from .simd import stack
from .table import home, probe

MIN_LETTERS = 4
MAX_KEYS = MAX_LETTERS + 2
MAX_MATCHES = 16  # a key's commonest words; with MAX_CANDIDATES, bounds the cost of a word
MAX_CANDIDATES = 32

UNSEEN_COUNT, UNSEEN_SHARE = 5.0, 3e-7
SUGGESTING, REPLACING = 0.0, 3.9  # the log odds of a typo that each takes

TYPO_COVERAGE = 0.7  # usual for a misspelling that the model has not seen
TWIN_RATIO, TWIN_COSINE, TWIN_MARGIN = 10, 0.6, 0.5  # what makes a known word a misspelling

COMMONER, LENGTH, COSINE, COVERAGE, COVERED, RIVALS, BIAS = range(EDIT_FEATURES, EDIT_FEATURES + 7)
FEATURES = BIAS + 1

# Fitted by `python -m benchmarks.fit_spelling`, on other misspellings than those it is scored on.
WEIGHTS = np.array(
    [
        -1.4,
        -0.04,
        -3.01,
        -3.61,
        -0.8,
        -0.79,
        -7.47,
        -2.67,
        -3.44,
        -0.8,
        -2.07,
        -2.25,
        -0.67,
        -0.4,
        0.78,
        -5.28,
        1.05,
        -5.8,
        -1.9,
        -0.78,
        10.89,
    ]
)


class Guess(NamedTuple):
    word_id: int  # of the word that may have been meant, or -1
    certain: bool  # enough to take it in place of what was typed


NO_GUESS = Guess(-1, False)


@inline
def near_keys(letters: Array, keys: Array) -> int:
    count = 0
    for skipped in range(-1, len(letters)):
        if skipped <= 0 or letters[skipped] != letters[skipped - 1]:
            key = SEED
            for i in range(len(letters)):
                if i != skipped:
                    key = mix(key, letters[i])
            keys[count] = key
            count += 1
    key = mix(SEED, len(letters) > 6)  # short skeletons are shared by too many words to mix
    for i in range(len(letters)):
        if i == 0 or not (is_vowel(letters[i]) or letters[i] == letters[i - 1]):
            key = mix(key, base_of(letters[i]))
    keys[count] = key
    return count + (len(letters) > 6)


@inline
def candidates(
    lexicon: Lexicon, word: Array, vector: Array, min_count: int, ids: Array, features: Array
) -> int:
    """Find the words that `word` may stand for, with each one's edits and cosine to `vector`."""
    typed, meant = stack(MAX_LETTERS, np.int64), stack(MAX_LETTERS, np.int64)
    typed = typed[: decode(word, typed)]
    if len(typed) < MIN_LETTERS or typed[-2] == ord("'"):  # "episode's" is not "episodes"
        return 0
    keys, slots = stack(MAX_KEYS, np.int64), stack(MAX_KEYS, np.int64)
    words, length = lexicon.words, length_of(vector)
    key_count, count = near_keys(typed, keys), 0
    for k in range(key_count):
        slots[k] = home(lexicon.spellings, keys[k])
    for k in range(key_count):
        for _ in range(MAX_MATCHES):
            word_id, slots[k] = probe(lexicon.spellings, keys[k], slots[k], len(words.counts))
            if word_id < 0 or count == MAX_CANDIDATES:
                break
            seen = words.counts[word_id] < min_count
            for i in range(count):
                seen |= ids[i] == word_id
            if seen:
                continue
            row = features[count * FEATURES : (count + 1) * FEATURES]
            clear(row)
            if describe(typed, meant[: decode(word_at(words, word_id), meant)], row):
                dot, other = row_products(lexicon.vectors, word_id, vector)
                row[COSINE] = dot / max(length * other, 1e-30)
                row[LENGTH] = 8 / len(typed)
                ids[count] = word_id
                count += 1
    return count


@inline
def complete(row: Array, times_commoner: float, coverage: float, rivals: int) -> None:
    """Add to a candidate's features those that do not come from its letters or its vector."""
    row[COMMONER] = min(math.log(times_commoner), 7.0)
    row[COVERAGE], row[COVERED] = coverage, coverage == 1
    row[RIVALS], row[BIAS] = math.log(rivals), 1


@inline
def best_guess(lexicon: Lexicon, word: Array, vector: Array, coverage: float, seen: int) -> Guess:
    """The word that was most likely meant. `seen` is the count of a known word, or 0.

    A known word's vector comes from its own contexts, so it has to agree with its twin's.
    """
    ids, features = stack(MAX_CANDIDATES, np.int64), stack(MAX_CANDIDATES * FEATURES, np.float32)
    found = candidates(lexicon, word, vector, seen * TWIN_RATIO, ids, features)
    # An unseen word is taken to be as common as this, whatever the vocabulary happens to hold.
    count = seen or max(UNSEEN_COUNT, UNSEEN_SHARE * lexicon.tokens)
    best, best_odds = -1, TWIN_MARGIN if seen else SUGGESTING
    for i in range(found):
        row = features[i * FEATURES :]
        complete(row, lexicon.words.counts[ids[i]] / count, coverage, found)
        log_odds = 0.0
        for f in range(FEATURES):
            log_odds += WEIGHTS[f] * row[f]
        if log_odds > best_odds and not (seen and (row[COSINE] < TWIN_COSINE or row[AT_END])):
            best, best_odds = ids[i], log_odds
    return Guess(best, best_odds > REPLACING + max(0.0, lexicon.typo_margin))


def typo_odds(coverages: Array, rarest: int) -> float:
    """The part of these unseen words' mean log odds that changes when a model is pruned."""
    covered = WEIGHTS[COVERAGE] * coverages + WEIGHTS[COVERED] * (coverages == 1)
    # The words that were dropped are unseen now, and short common words look most like typos.
    return float(covered.mean() + WEIGHTS[COMMONER] / 2 * math.log(max(1, rarest)))


@kernel
def all_near_keys(words: Words, ids: Array, keys: Array, owners: Array) -> int:
    letters, total = stack(MAX_LETTERS, np.int64), 0
    for word_id in ids:
        length = decode(word_at(words, word_id), letters)
        if length >= MIN_LETTERS - 1:
            for _ in range(near_keys(letters[:length], keys[total:])):
                owners[total] = word_id
                total += 1
    return total


@kernel
def find_twins(lexicon: Lexicon, first: int, vectors: Array, twins: Array) -> None:
    """For known words from `first` on, the far commoner word that each may stand for, or -1."""
    for i in range(len(vectors)):
        word, count = word_at(lexicon.words, first + i), lexicon.words.counts[first + i]
        twins[first + i] = best_guess(
            lexicon, word, vectors[i], TYPO_COVERAGE, max(1, count)
        ).word_id
