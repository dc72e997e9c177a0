"""Finding a query's tokens, and the chance that each is meant as it is typed."""

import math

import numpy as np

from ...store.arrays import Lexicon
from ...store.matrices import Array
from ...store.patterns import MIN_PART
from ..compose import compose, gather_evidence
from ..dropped import times_dropped
from ..edits import MAX_LETTERS, decode
from ..jit import inline, kernel, subroutine
from ..keys import SPACE, find_word, next_of, word_at
from ..near_words import MAX_CANDIDATES
from ..parts import Part
from ..rows import clear
from ..simd import span, stack
from ..spelling import FEATURES, SURPRISE, Evidence, add_surprise, typo_score, weigh_up
from ..typo_weights import OUTPUT
from .chances import share_of, unseen_chance, word_chance
from .records import Language, Mark
from .slips import slip_cost

USUAL_LETTERS, FEW_LETTERS = 8, 5  # short words lie close together, so they take more caution


@inline
def _by_letters(lexicon: Lexicon, language: Language, typed: Array) -> float:
    """The log chance of a new word with these letters."""
    row = stack(FEATURES, np.float32)
    add_surprise(lexicon.patterns, typed, 0, row)
    weights, surprise = language.weights, np.float64(row[SURPRISE]) + 2  # the feature is centred
    return math.log(language.unseen) - (weights.letters * surprise + weights.letter) * (
        len(typed) + 1
    )


@inline
def _by_verdict(lexicon: Lexicon, word: Array, typed: Array, evidence: Evidence) -> float:
    """The log chance at which the odds of a typo come out as spelling repair has them, or NaN."""
    ids, features = stack(MAX_CANDIDATES, np.int64), stack(MAX_CANDIDATES * FEATURES, np.float32)
    units, meant = stack(len(OUTPUT), np.float32), stack(MAX_LETTERS, np.int64)
    odds = as_typo = 0.0
    for i in range(weigh_up(lexicon, word, evidence, ids, features)):
        odds += math.exp(min(typo_score(features[i * FEATURES :], units), 50.0))
        cost = slip_cost(typed, meant[: decode(word_at(lexicon.words, ids[i]), meant)])
        as_typo += share_of(lexicon, ids[i]) * math.exp(-cost)
    return math.log(as_typo / odds) if odds > 0 else math.nan


@inline
def _as_compound(lexicon: Lexicon, language: Language, word: Array) -> float:
    """The share of a word that is made of two. Rare words make them nearly as well as common."""
    total = 0.0
    for middle in range(MIN_PART, len(word) - MIN_PART + 1):
        head = find_word(lexicon.words, span(word, 0, middle))
        tail = find_word(lexicon.words, span(word, middle, len(word))) if head >= 0 else -1
        if tail >= 0:
            total += math.sqrt(share_of(lexicon, head) * share_of(lexicon, tail))
    return min(total * math.exp(-language.weights.compound), language.rarest)


@inline
def _as_derived(lexicon: Lexicon, language: Language, part: Part) -> float:
    """The chance of a word that is made from this part with a usual affix."""
    if part.word_id < 0 or not part.support > 0:
        return 0.0
    taking_it = math.exp(part.support - language.weights.derived) / len(lexicon.words.counts)
    chance = word_chance(lexicon, language, part.word_id) * taking_it
    return min(chance, unseen_chance(language, language.rarest))


@subroutine
def _chance_as_typed(lexicon: Lexicon, language: Language, word: Array, typed: Array) -> float:
    """Of an unseen word: the sum of the ways in which it may be real."""
    dim, weights = lexicon.vectors.values.shape[1], language.weights
    spelt = stack(dim, np.float32)
    clear(spelt)
    compose(lexicon.ngrams, word, True, spelt)
    evidence = gather_evidence(lexicon, word, spelt, stack(dim, np.float32))
    log_share = _by_letters(lexicon, language, typed)
    verdict = _by_verdict(lexicon, word, typed, evidence)
    if math.isfinite(verdict):
        log_share += weights.verdict * (verdict - log_share)
    caution = language.caution * USUAL_LETTERS / max(len(typed), FEW_LETTERS)
    share = math.exp(log_share + caution) + language.rarest * math.exp(-weights.floor)
    share += _as_compound(lexicon, language, word)
    share += evidence.seen / lexicon.tokens
    derived = _as_derived(lexicon, language, evidence.head)
    derived += _as_derived(lexicon, language, evidence.tail)
    return unseen_chance(language, share) + derived


@kernel
def read_tokens(
    lexicon: Lexicon, language: Language, line: bytes, marks: bytes, tokens: Array
) -> None:
    """Fill `tokens` (TOKEN) from a line with a space between tokens, and a byte of Marks each."""
    text, letters, end = span(line, 0, len(line)), stack(MAX_LETTERS, np.int64), -1
    for i in range(len(tokens)):
        start = min(end + 1, len(text))
        end = next_of(text, start, SPACE)
        word, token = span(text, start, end), tokens[i]
        typed = letters[: decode(word, letters)]
        token.start, token.end, token.marks = start - i, end - i, marks[i]
        token.word_id, token.chance = find_word(lexicon.words, word), 1.0
        if not len(typed) or not len(lexicon.patterns.letter_counts):
            token.marks |= Mark.FIXED.value
        if token.word_id >= 0:
            token.chance = word_chance(lexicon, language, token.word_id)
            token.marks |= Mark.TRUSTED.value * (language.suggestions[token.word_id] < 0)
        elif not token.marks & Mark.FIXED.value:
            times = times_dropped(lexicon, word)
            token.chance = _chance_as_typed(lexicon, language, word, typed)
            token.chance += unseen_chance(language, times / lexicon.tokens)
            token.marks |= Mark.TRUSTED.value * (times > 0)
