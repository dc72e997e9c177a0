"""Choosing among a query's readings: the best way through them, by Viterbi's algorithm, and the
confidence in each change, which is the share of all ways that make it."""

import math

import numpy as np

from ...store.arrays import Lexicon
from ...store.matrices import Array
from ..jit import inline, kernel, subroutine
from ..simd import stack
from .chances import direction_of, log_chance_after
from .records import Language

NEVER = -1e30  # as a log


@inline
def _log_sum(a: float, b: float) -> float:
    return max(a, b) + math.log1p(math.exp(-abs(a - b)))


@subroutine
def _step(
    lexicon: Lexicon, language: Language, readings: Array, before: int, at: int, direction: Array
) -> float:
    """The score of a reading, whose `direction` is given, after another or after -1."""
    reading = readings[at]
    first = -1 if before < 0 or reading.apart else readings[before].word_id
    score = log_chance_after(lexicon, language, first, reading.word_id, reading.chance, direction)
    return np.float64(language.weights.sharpness * (score - reading.cost))


@inline
def _drop_dead_ends(readings: Array, size: int) -> int:
    """Move to the front the readings from which the query's end is reached, and count them."""
    for i in range(len(readings) - 1, -1, -1):
        reading, j = readings[i], i + 1
        reading.leads_on = reading.end == size
        while not reading.leads_on and j < len(readings) and readings[j].start <= reading.end:
            reading.leads_on = readings[j].start == reading.end and readings[j].leads_on
            j += 1
    count = 0
    for i in range(len(readings)):
        readings[count] = readings[i]
        count += readings[count].leads_on
    return count


@inline
def _go_forward(lexicon: Lexicon, language: Language, readings: Array, direction: Array) -> None:
    live = 0  # no reading before this one reaches the present start
    for i in range(len(readings)):
        reading = readings[i]
        direction_of(lexicon, reading.word_id, direction)
        reading.ahead, reading.best, reading.behind, reading.previous = NEVER, NEVER, NEVER, -1
        if reading.start == 0:
            reading.ahead = reading.best = _step(lexicon, language, readings, -1, i, direction)
        while readings[live].end < reading.start:
            live += 1
        for j in range(live, i):
            if readings[j].end == reading.start:
                step = _step(lexicon, language, readings, j, i, direction)
                reading.ahead = _log_sum(reading.ahead, readings[j].ahead + step)
                if readings[j].best + step > reading.best:
                    reading.best, reading.previous = readings[j].best + step, j


@inline
def _go_back(
    lexicon: Lexicon, language: Language, readings: Array, size: int, direction: Array
) -> None:
    for i in range(len(readings) - 1, -1, -1):
        reading, j = readings[i], i + 1
        if reading.end == size:
            reading.behind = 0.0
        while j < len(readings) and readings[j].start <= reading.end:
            if readings[j].start == reading.end:
                direction_of(lexicon, readings[j].word_id, direction)
                step = _step(lexicon, language, readings, i, j, direction)
                reading.behind = _log_sum(reading.behind, step + readings[j].behind)
            j += 1


@inline
def _is_changed(readings: Array, last: int) -> bool:
    while last >= 0 and readings[last].as_typed:
        last = readings[last].previous
    return last >= 0


@kernel
def choose(
    lexicon: Lexicon, language: Language, tokens: Array, readings: Array, mended: Array
) -> int:
    """Write the best way's changed words into `mended` (MENDED), last first, and count them."""
    size, direction = tokens[-1].end, stack(lexicon.vectors.values.shape[1], np.float32)
    readings = readings[: _drop_dead_ends(readings, size)]
    _go_forward(lexicon, language, readings, direction)
    at, best, total = -1, NEVER, NEVER
    for i in range(len(readings)):
        if readings[i].end == size:
            total = _log_sum(total, readings[i].ahead)
            if readings[i].best > best:
                at, best = i, readings[i].best
    if not _is_changed(readings, at):
        return 0

    _go_back(lexicon, language, readings, size, direction)
    count, last_token = 0, len(tokens) - 1
    while at >= 0:
        # A change reaches from one of the typed spaces to another.
        closing, first_row = readings[at], count
        mended[count].word_id = closing.word_id
        count += 1
        while readings[at].start > tokens[readings[at].token].start and readings[at].previous >= 0:
            at = readings[at].previous
            mended[count].word_id = readings[at].word_id
            count += 1
        opening = readings[at]
        score = opening.ahead + (closing.best - opening.best) + closing.behind
        for row in mended[first_row:count]:
            row.first, row.last, row.confidence = opening.token, last_token, math.exp(score - total)
        if opening.as_typed:
            count = first_row
        at, last_token = opening.previous, opening.token - 1
    return count
