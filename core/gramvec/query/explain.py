"""Which n-grams a word's vector is made of."""

import numpy as np

from ..kernels.keys import placed_rows
from ..store.arrays import Ngrams, mean_divisor, most_ngrams
from .results import Lookup, Piece


def pieces(ngrams: Ngrams, lookup: Lookup) -> list[Piece]:
    """Each n-gram's row, projected on the vector that the rows compose."""
    rule, word, marked = ngrams.rule, lookup.word.encode(), f"<{lookup.word}>"
    rows = np.empty(most_ngrams(rule, len(word) + 2), np.int64)
    places = np.empty(2 * len(rows), np.int32)
    count = placed_rows(ngrams, rule._replace(repeats=True), word, rows, places)
    texts = [marked[first : last + 1] for first, last in places[: 2 * count].reshape(-1, 2)]
    rows = rows[:count]
    if not rule.repeats:
        distinct = dict(zip(texts, rows, strict=True))
        texts, rows = list(distinct), np.array(list(distinct.values()), np.int64)

    known, shares = rows >= 0, np.zeros(len(rows))
    if (vector := lookup.vector) is not None:
        own_row = lookup.in_vocab and rule.repeats  # svd gives words no row of their own
        divisor = mean_divisor(rule.buckets, known.sum(), len(rows)) + own_row
        shares[known] = ngrams.rows.floats(rows[known]) @ vector / (divisor * vector @ vector)
    return list(map(Piece, texts, known.tolist(), shares.tolist()))
