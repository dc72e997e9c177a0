"""Spelling repair: judging whether a typed word is a slip for a known one, or a word of its own.

A small network scores each near word from the evidence below, and a table adds how usual it is to
slip on just those letters. A softmax over the scores and 0, which stands for "as typed", gives the
confidence.
"""

import math
from typing import NamedTuple

import numpy as np

from ..store.arrays import Lexicon, Patterns
from ..store.hash_table import SEED
from ..store.matrices import Array
from ..store.patterns import ORDER
from .edits import AT_END, DOUBLED, EDIT_FEATURES, MAX_LETTERS, SLIP_VIEWS, UNACCENTED, decode
from .jit import inline, kernel, subroutine
from .keys import mix, word_at
from .near_words import MAX_CANDIDATES, near_words
from .parts import NO_PART, Part, is_compound
from .rows import length_of, row_products
from .simd import stack
from .table import cell_of
from .typo_weights import HIDDEN, OUTPUT, SLIPS

MIN_LETTERS = 4
SUGGESTING = 0.5  # the confidence that it takes to name a word...
REPLACING = 0.955  # ...and to use it in place of the typed one
UNACCENTED_ODDS = 6.5  # as a log: few real words are another less several accents
TWIN_RATIO, TWIN_COSINE = 10, 0.6  # what makes a known word a misspelling

# Places in a candidate's features, after those of its edits.
SHARE, COUNT, RIVALS, SPELT_COSINE, CONTEXT_COSINE = range(EDIT_FEATURES, EDIT_FEATURES + 5)
SHORTNESS, SEEN, SEEN_OFTEN, SURPRISE, WORST_SURPRISE, UNKNOWN_RUNS = range(26, 32)
HEAD_CLOSENESS, HEAD_SUPPORT, TAIL_CLOSENESS, TAIL_SUPPORT, COMPOUND, OWN_PART = range(32, 38)
BIAS, FEATURES = 38, 39
FIRST_INPUT = DOUBLED  # of the network

_BACKOFF = 2.0  # a run's own counts and the shorter run's weigh the same at this count
_WORD_END = 10


class Evidence(NamedTuple):
    """What is known of a typed word, beside its letters."""

    spelt: Array  # float32[D]: the mean of its n-grams
    context: Array  # float32[D]: what its contexts say, if it was seen
    seen: int  # times in the training text
    known: bool  # whether it is in the vocabulary, and so in the patterns
    head: Part
    tail: Part


class Guess(NamedTuple):
    word_id: int  # of the word that was most likely meant, or -1
    confidence: float


NO_GUESS = Guess(-1, 0.0)


@inline
def add_surprise(patterns: Patterns, typed: Array, own: int, row: Array) -> None:
    """How unlike the vocabulary's words the letters are: each is predicted from those before it.

    `own` is the word's own share in the counts.
    """
    counts, size = patterns.letter_counts, len(patterns.letter_counts)
    keys, before = stack(ORDER + 1, np.int64), stack(ORDER + 1, np.float32)
    keys[0], keys[1] = SEED, mix(SEED, _WORD_END)
    before[0], before[1] = 64.0 * counts[0], counts[cell_of(keys[1], size)]
    runs = stack(ORDER + 1, np.float32)
    runs[0] = before[0]
    product, least, unknown = 1.0, 1.0, 0
    for i in range(len(typed) + 1):
        letter, longest = typed[i] if i < len(typed) else _WORD_END, min(i + 2, ORDER)
        for order in range(longest, 0, -1):
            keys[order] = mix(keys[order - 1], letter)
            runs[order] = max(0, counts[cell_of(keys[order], size)] - own)
        chance = 1e-3
        for order in range(1, longest + 1):
            # A run that is commoner than its own start or end has met another in its cell.
            runs[order] = min(runs[order], before[order - 1], runs[order - 1])
            chance = (runs[order] + _BACKOFF * chance) / (before[order - 1] + _BACKOFF)
        for order in range(1, longest + 1):
            before[order] = runs[order]
        product, least, unknown = (
            product * chance,
            min(least, chance),
            unknown + (runs[longest] < 1),
        )
    row[SURPRISE] = -math.log(max(product, 1e-300)) / (len(typed) + 1) - 2
    row[WORST_SURPRISE], row[UNKNOWN_RUNS] = -math.log(least) / 4 - 1, unknown / 3


@subroutine
def weigh_up(lexicon: Lexicon, word: Array, evidence: Evidence, ids: Array, features: Array) -> int:
    """Find the words that `word` may stand for, and count them. `ids` is int64[MAX_CANDIDATES],
    and `features` float32[MAX_CANDIDATES * FEATURES]."""
    typed, edits = stack(MAX_LETTERS, np.int64), stack(MAX_CANDIDATES * EDIT_FEATURES, np.float32)
    typed = typed[: decode(word, typed)]
    if len(typed) < MIN_LETTERS or typed[-2] == ord("'"):  # "episode's" is not "episodes"
        return 0
    found = near_words(lexicon, typed, ids, edits) if len(lexicon.patterns.letter_counts) else 0
    if not found:
        return 0

    head, tail, shared = evidence.head, evidence.tail, stack(FEATURES, np.float32)
    add_surprise(lexicon.patterns, typed, int(evidence.known), shared)
    shared[RIVALS], shared[SHORTNESS], shared[BIAS] = math.log(found), 8 / len(typed) - 1, 1
    shared[SEEN], shared[SEEN_OFTEN] = evidence.seen > 0, math.log(min(max(evidence.seen, 1), 4))
    shared[HEAD_CLOSENESS], shared[HEAD_SUPPORT] = head.closeness, head.support / 4
    shared[TAIL_CLOSENESS], shared[TAIL_SUPPORT] = tail.closeness, tail.support / 4
    shared[COMPOUND] = is_compound(head, tail, len(word))
    spelt_length, context_length = length_of(evidence.spelt), length_of(evidence.context)
    for i in range(found):
        row, count = features[i * FEATURES :], max(1, lexicon.words.counts[ids[i]])
        for f in range(FEATURES):
            row[f] = edits[i * EDIT_FEATURES + f] if f < EDIT_FEATURES else shared[f]
        row[SHARE] = min(max(math.log(count / lexicon.tokens * 1e5), -4.0), 4.0) / 2
        row[COUNT] = math.log(min(count, 200) / 200) / 2
        dot, length = row_products(lexicon.vectors, ids[i], evidence.spelt)
        row[SPELT_COSINE] = 2 * dot / max(length * spelt_length, 1e-30) - 1
        dot = row_products(lexicon.vectors, ids[i], evidence.context)[0] if evidence.seen else 0.0
        row[CONTEXT_COSINE] = 2 * dot / max(length * context_length, 1e-30)
        row[OWN_PART] = ids[i] == head.word_id or ids[i] == tail.word_id
    return found


@inline
def typo_score(row: Array, units: Array) -> float:
    """The log odds of a candidate against "as typed". `units` is scratch space."""
    if row[UNACCENTED]:
        return UNACCENTED_ODDS + np.float64(row[SHARE])
    for j in range(len(OUTPUT)):
        units[j] = 0
    for f in range(FIRST_INPUT, FEATURES):
        for j in range(len(OUTPUT)):
            units[j] += row[f] * HIDDEN[f - FIRST_INPUT, j]
    score = np.float32(0)
    for j in range(len(OUTPUT)):
        score += max(units[j], np.float32(0)) * OUTPUT[j]
    slips = 0
    for view in range(SLIP_VIEWS):
        slips += SLIPS[int(row[view])]
    return np.float64(score) + slips / 10


@subroutine
def best_guess(lexicon: Lexicon, word: Array, evidence: Evidence) -> Guess:
    ids, features = stack(MAX_CANDIDATES, np.int64), stack(MAX_CANDIDATES * FEATURES, np.float32)
    units = stack(len(OUTPUT), np.float32)
    best, best_odds, total = -1, 0.0, 1.0
    for i in range(weigh_up(lexicon, word, evidence, ids, features)):
        row = features[i * FEATURES :]
        # A known word's vector comes from many contexts, so it has to agree with its twin's.
        if evidence.known and (
            lexicon.words.counts[ids[i]] < TWIN_RATIO * evidence.seen
            or row[CONTEXT_COSINE] < 2 * TWIN_COSINE
            or row[AT_END]
        ):
            continue
        odds = math.exp(min(typo_score(row, units) - lexicon.typo_margin, 50.0))
        total += odds
        if odds > best_odds:
            best, best_odds = ids[i], odds
    return Guess(best, best_odds / total)


@kernel
def find_twins(lexicon: Lexicon, first: int, vectors: Array, twins: Array) -> None:
    """For known words from `first` on, the far commoner word that each may stand for, or -1."""
    for i in range(len(vectors)):
        seen = max(1, lexicon.words.counts[first + i])
        evidence = Evidence(vectors[i], vectors[i], seen, True, NO_PART, NO_PART)
        guess = best_guess(lexicon, word_at(lexicon.words, first + i), evidence)
        twins[first + i] = guess.word_id if guess.confidence >= SUGGESTING else -1
