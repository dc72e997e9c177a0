"""Telling which runs of words belong together, from their counts alone.

A run's score is the normalised pointwise mutual information of its two ends (Bouma 2009): 0 when
they meet by chance, and 1 when neither occurs without the other.

No list names the function words. They are the words that seldom end a clause, here called
*leaning*, and the commonest of them may link the ends of a run, as in "secretary of state".
"""

from collections.abc import Iterable

import numpy as np

from gramvec.store.matrices import Array

from ..kernels.key_table import KeyTable
from ..kernels.phrases import MAX_LINKS, Progress, RunRule, Runs, count_runs, refill

LEAST_SCORE = 0.35
MAX_RUNS = 1 << 22  # counted at once, at 40 bytes each; past this, the rarer half is forgotten

LEANING = 0.6  # times the usual rate of ending a clause
LEANING_EVIDENCE = 20  # ends that a word would have at the usual rate
LINK_SHARE = 1 / 500  # of the text
# A leaning word may still end a phrase, and a link start one, if this share of its uses do so.
LAST_SHARE, FIRST_SHARE = 0.5, 0.1


def leaning_words(counts: Array, clause_ends: Array) -> Array:
    """bool[words], given how often each ends a line or comes before punctuation."""
    # Where records all end alike, the other words must not seem to avoid the end.
    usual = 2 * clause_ends <= counts
    expected = counts * (clause_ends[usual].sum() / max(counts[usual].sum(), 1))
    leaning: Array = (expected >= LEANING_EVIDENCE) & (clause_ends < LEANING * expected)
    return leaning


def collocations(
    texts: Iterable[Array], counts: Array, leaning: Array, least_count: int, first_new: int
) -> tuple[list[list[int]], Array]:
    """The runs of units that belong together, and their counts.

    `counts` has the words and then the phrases, and `leaning` only the words. One end of each run
    is the unit `first_new` or a later one.
    """
    total = int(counts[: len(leaning)].sum())
    leaning = np.pad(leaning, (0, len(counts) - len(leaning)))
    links = leaning & (counts >= LINK_SHARE * total)
    surprise = np.log((total + 1) / np.maximum(counts, 1))
    # No run can score more than the ratio of its ends' surprises.
    usable = np.where(counts >= least_count, surprise, 0).astype(np.float32)
    members, together = _count(texts, RunRule(usable, links, LEAST_SCORE, first_new), total)
    members, together = members[together >= least_count], together[together >= least_count]

    first, last, is_linked = members[:, 0], members[:, 1], members[:, 2] >= 0
    run_surprise = np.log((total + 1) / together)
    information = surprise[first] + surprise[last] - run_surprise
    chosen = information >= LEAST_SCORE * run_surprise
    # By Poisson's tail, chance alone would make such a run in fewer than one such text in 20.
    chosen &= together * (information - 1) >= np.log(20 * (total + 1))
    chosen &= ~leaning[last] | (together >= LAST_SHARE * counts[last]) & ~is_linked
    chosen &= ~links[first] | (together >= FIRST_SHARE * counts[first])
    runs = [
        [first, *(link for link in between if link >= 0), last]
        for first, last, *between in members[chosen].tolist()
    ]
    return runs, together[chosen]


def _count(texts: Iterable[Array], rule: RunRule, tokens: int) -> tuple[Array, Array]:
    """The members and the count of each run. A count is too low if the run was once forgotten."""
    table = KeyTable.with_room(min(MAX_RUNS, (MAX_LINKS + 1) * (tokens + 2)))
    room, size = len(table.keys), 0
    runs = Runs(table, np.empty(room, np.int64), np.empty((room, 2 + MAX_LINKS), np.int32))
    for text in texts:
        size, place = count_runs(text, rule, runs, Progress(size, 0))
        while place < len(text):
            size = _forget_rarer_half(runs, size)
            size, place = count_runs(text, rule, runs, Progress(size, place))
    return runs.members[:size], runs.counts[:size]


def _forget_rarer_half(runs: Runs, size: int) -> int:
    kept = np.flatnonzero(runs.counts[:size] > np.median(runs.counts[:size]))
    for array in (runs.table.keys, runs.counts, runs.members):
        array[: len(kept)] = array[kept]
    runs.table.slots[:] = 0
    refill(runs.table, len(kept))
    return len(kept)
