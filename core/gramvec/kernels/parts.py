"""Finding the known words that an unseen word starts and ends with: its stem, or its halves."""

import math
from typing import NamedTuple

import numpy as np

from ..store.arrays import Affix, Lexicon, Patterns, Words
from ..store.hash_table import SEED
from ..store.matrices import Array
from ..store.patterns import HEAD, MAX_AFFIX, MIN_PART, PART_BYTES, REST_BYTES, TAIL
from .jit import inline, subroutine
from .keys import continues, find_keyed, mix, signed
from .simd import span, stack
from .table import home, probe

MAX_BYTES = 64  # of a word that is split
# A word is likelier to have been made with a common affix, from a common stem, left whole.
SUPPORT_BONUS, COUNT_BONUS, DROPPING_PENALTY = 0.04, 0.03, 0.05
USUAL_COUNT = 50


class Part(NamedTuple):
    word_id: int  # or -1
    closeness: float  # to be expected of the word and this part, from 0 to 1
    support: float  # the log of how many known words have the same rest
    size: int  # bytes of the word that it covers


NO_PART = Part(-1, 0.0, 0.0, 0)


@inline
def is_compound(head: Part, tail: Part, size: int) -> bool:
    """Whether two parts make up a word, and neither is so short that it may be chance."""
    return head.size + tail.size == size and min(head.size, tail.size) > MIN_PART


@inline
def _prior(patterns: Patterns, side: int, rest_known: bool, size: int, rest: int) -> float:
    part, rest = min(size, PART_BYTES - 1), min(rest, REST_BYTES - 1)
    return np.float64(patterns.priors[side, int(rest_known), part, rest])


@inline
def _by_count(words: Words, part: Part) -> Part:
    if part.word_id < 0:
        return NO_PART
    bonus = COUNT_BONUS * min(math.log(max(1, words.counts[part.word_id]) / USUAL_COUNT), 3.0)
    return Part(part.word_id, part.closeness + bonus, part.support, part.size)


@inline
def _restored(lexicon: Lexicon, head: Array, key: int, letter: int, spelt: Array) -> int:
    """The id of a word's head with a dropped letter put back, or -1. `spelt` is scratch space."""
    size = len(head)
    for i in range(size):
        spelt[i] = head[i]
    while letter:
        spelt[size] = letter & 0xFF
        key, letter, size = mix(key, signed(spelt, size)), letter >> 8, size + 1
    return find_keyed(lexicon.words, span(spelt, 0, size), key, home(lexicon.words.table, key))


@subroutine
def find_parts(lexicon: Lexicon, word: Array) -> tuple[Part, Part]:
    """The best part at the head of a word, and the best at its tail."""
    words, patterns, end = lexicon.words, lexicon.patterns, len(word)
    best_head = best_tail = NO_PART
    if end > MAX_BYTES:
        return best_head, best_tail

    # Item 2i + side is about the piece on that side of place i. All keys come first, so that
    # the table's lines arrive together.
    keys, slots = stack(2 * MAX_BYTES, np.int64), stack(2 * MAX_BYTES, np.int64)
    ids, spelt = stack(2, np.int64), stack(MAX_BYTES + 4, np.uint8)
    keys[HEAD] = SEED
    for i in range(1, end):
        keys[2 * i + HEAD], key = mix(keys[2 * i - 2 + HEAD], signed(word, i - 1)), SEED
        for j in range(i, end):
            key = mix(key, signed(word, j))
        keys[2 * i + TAIL] = key
        for side in range(2):
            slots[2 * i + side] = home(words.table, keys[2 * i + side])

    for i in range(1, end):
        if continues(word, i):
            continue
        for side in range(2):
            piece = span(word, 0, i) if side == HEAD else span(word, i, end)
            ids[side] = -1
            if len(piece) >= MIN_PART:
                ids[side] = find_keyed(words, piece, keys[2 * i + side], slots[2 * i + side])
        for side in range(2):
            size, rest_known = i if side == HEAD else end - i, ids[1 - side] >= 0
            if ids[side] < 0 and (side == TAIL or size < MIN_PART):
                continue
            prior = _prior(patterns, side, rest_known, size, end - size)
            plain, clipped = Part(ids[side], prior, 0.0, size), NO_PART
            rest_key = mix(keys[2 * i + 1 - side], side)
            slot = home(patterns.affix_table, rest_key)
            while end - size <= MAX_AFFIX:
                place, slot = probe(patterns.affix_table, rest_key, slot, len(patterns.affixes))
                if place < 0:
                    break
                affix = patterns.affixes[place]
                support = np.float64(affix[Affix.SUPPORT.value])
                closeness = prior + (1 - prior) * (
                    affix[Affix.BONUS.value] + SUPPORT_BONUS * support
                )
                dropped = int(affix[Affix.DROPPED.value]) & 0xFFFFFF
                if not dropped:
                    plain = Part(ids[side], closeness, support, size)
                elif closeness - DROPPING_PENALTY > clipped.closeness:
                    stem = _restored(lexicon, span(word, 0, i), keys[2 * i + HEAD], dropped, spelt)
                    if stem >= 0:
                        clipped = Part(stem, closeness - DROPPING_PENALTY, support, size)
            plain, clipped = _by_count(words, plain), _by_count(words, clipped)
            part = plain if plain.closeness > clipped.closeness else clipped
            if side == HEAD and part.closeness > best_head.closeness:
                best_head = part
            if side == TAIL and part.closeness > best_tail.closeness:
                best_tail = part
    return best_head, best_tail
