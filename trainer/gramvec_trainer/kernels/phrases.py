"""Counting runs of words, and joining those that are phrases.

A *unit* is a word or a phrase: phrase i has the number of words + i. In a text of units, anything
negative ends a run.
"""

from typing import NamedTuple

import numpy as np

from gramvec.kernels.jit import inline, kernel
from gramvec.kernels.simd import at
from gramvec.store.matrices import Array

from .key_table import KeyTable, extended, number_in, put, slot_of

MAX_LINKS = 2  # between the ends of a run, as in "lord of the rings"


class Matcher(NamedTuple):
    """Phrases, and all their starts of two or more words."""

    table: KeyTable
    units: Array  # int32, by number in the table: -1 for what only starts a phrase
    opens: Array  # bool[words]: whether any phrase starts with the word


class Runs(NamedTuple):
    """Room for the counts of C runs of units."""

    table: KeyTable
    counts: Array  # int64[C]
    members: Array  # int32[C, 2 + MAX_LINKS]: the first, the last, then the links or -1


class RunRule(NamedTuple):
    """Which runs are worth counting."""

    surprise: Array  # float32[units]: -log of its share of the text; 0 when it is too rare
    links: Array  # bool[units]: whether it may stand between the ends
    least_ratio: float  # of the ends' surprises
    first_new: int  # one end must be this unit or a later one


class Progress(NamedTuple):
    runs: int  # distinct, so far
    place: int


@kernel
def fill_matcher(words: Array, starts: Array, matcher: Matcher) -> None:
    """Phrase i is ``words[starts[i]:starts[i + 1]]``. The matcher is empty, and its units -1."""
    size = 0
    for phrase in range(len(starts) - 1):
        matcher.opens[words[starts[phrase]]] = True
        key, slot = extended(0, at(words, starts[phrase])), 0
        for i in range(starts[phrase] + 1, starts[phrase + 1]):
            key = extended(key, at(words, i))
            slot = slot_of(matcher.table, key)
            if number_in(matcher.table, slot) < 0:
                put(matcher.table, slot, key, size)
                size += 1
        matcher.units[number_in(matcher.table, slot)] = len(matcher.opens) + phrase


@kernel
def join(text: Array, matcher: Matcher) -> int:
    """Turn words into units in place, by longest match from the left, and return the length.

    `text` is int32, and ends with BREAK.
    """
    count = place = 0
    while place < len(text):
        unit, end = at(text, place), place + 1
        if unit >= 0 and at(matcher.opens, unit):
            key, i = extended(0, unit), place + 1
            while at(text, i) >= 0:
                key, i = extended(key, at(text, i)), i + 1
                number = number_in(matcher.table, slot_of(matcher.table, key))
                if number < 0:
                    break
                if at(matcher.units, number) >= 0:
                    unit, end = at(matcher.units, number), i
        text[np.uint64(count)] = unit
        count, place = count + 1, end
    return count


@inline
def _is_worth_counting(rule: RunRule, first: int, last: int) -> bool:
    one, other = rule.surprise[np.uint64(first)], rule.surprise[np.uint64(last)]
    is_new = max(first, last) >= rule.first_new
    return is_new and bool(min(one, other) > rule.least_ratio * max(one, other))


@kernel
def count_runs(text: Array, rule: RunRule, runs: Runs, done: Progress) -> Progress:
    """Count the runs that start from `done.place` on, until the text ends or `runs` is full."""
    size = done.runs
    for place in range(done.place, len(text)):
        if size + MAX_LINKS >= len(runs.counts):
            return Progress(size, place)
        first = at(text, place)
        if first < 0:
            continue
        key = extended(0, first)
        for links in range(MAX_LINKS + 1):
            last = at(text, place + links + 1)
            if last < 0:
                break
            key = extended(key, last)
            if _is_worth_counting(rule, first, last):
                slot = slot_of(runs.table, key)
                if number_in(runs.table, slot) < 0:
                    put(runs.table, slot, key, size)
                    runs.counts[size], runs.members[size, 0], runs.members[size, 1] = 0, first, last
                    for i in range(MAX_LINKS):
                        runs.members[size, 2 + i] = at(text, place + 1 + i) if i < links else -1
                    size += 1
                runs.counts[number_in(runs.table, slot)] += 1
            if not at(rule.links, last):
                break
    return Progress(size, len(text))


@kernel
def refill(table: KeyTable, size: int) -> None:
    """Give empty slots back their first `size` keys."""
    for number in range(size):
        put(table, slot_of(table, table.keys[number]), table.keys[number], number)
