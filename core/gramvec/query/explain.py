"""Which n-grams a word's vector is made of."""

from collections.abc import Iterator

import numpy as np

from ..store.arrays import NgramRule, Ngrams
from ..writing import hashing
from .results import Lookup, Piece


def ngram_texts(word: str, rule: NgramRule) -> Iterator[str]:
    """The n-grams whose keys `kernels.keys.ngram_keys` gives, in the same order."""
    marked = f"<{word}>"
    for start in range(len(marked) - 1):
        for n in range(max(rule.minn, 1 if start else 2), min(rule.maxn, len(marked) - start) + 1):
            yield marked[start : start + n]


def pieces(ngrams: Ngrams, lookup: Lookup) -> list[Piece]:
    """Each n-gram's row, projected on the vector that the rows compose."""
    own_row = lookup.in_vocab and ngrams.rule.repeats  # svd gives words no row of their own
    rows = hashing.ngram_rows([lookup.word.encode()], ngrams).items
    known = rows >= 0
    shares = np.zeros(len(rows))
    if (vector := lookup.vector) is not None:
        parts = (len(rows) if ngrams.rule.buckets else known.sum()) + own_row
        shares[known] = ngrams.rows.floats(rows[known]) @ vector / (parts * vector @ vector)
    texts = list(ngram_texts(lookup.word, ngrams.rule))
    texts = texts if ngrams.rule.repeats else list(dict.fromkeys(texts))
    return list(map(Piece, texts, known.tolist(), shares.tolist()))
