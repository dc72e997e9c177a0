"""`Model.embed`: its options, and what becomes of a text with no vector."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

import numpy as np

from ..errors import NoVector
from ..kernels.records import Source
from ..options import choice
from ..store.matrices import Array
from ..store.metadata import Metadata, Oov, Pooling
from ..text.query_text import as_list
from .composer import Composer
from .results import SOURCES, Embeddings

if TYPE_CHECKING:
    from .texts import Pooler

Missing = Literal["raise", "nan", "zeros"]

_SOURCES = len(Source)
_WEIGHTED = {"weighted": True, "fasttext": False}
_FILLERS = {"raise": None, "nan": np.nan, "zeros": 0}


def filled(rows: Array, items: list[str], missing: Missing) -> Array:
    """Deal with the rows of zeros, which stand for items with no vector."""
    filler = choice("missing", missing, _FILLERS)
    suspects = np.flatnonzero(rows[:, 0] == 0)
    if len(suspects) and len(empty := suspects[~rows[suspects].any(axis=1)]):
        if filler is None:
            raise NoVector(items[empty[0]])
        rows[empty] = filler
    return rows


class Embedder:
    def __init__(self, composer: Composer, metadata: Metadata) -> None:
        self._composer, self._metadata = composer, metadata
        self._poolers: dict[tuple[Oov | None, Pooling | None], Pooler] = {}

    def embed(
        self,
        texts: Iterable[str],
        oov: Oov | None,
        pooling: Pooling | None,
        normalize: bool,
        missing: Missing,
        sources: Array | None = None,
    ) -> Array:
        if type(texts) is not list:
            texts = as_list(texts, "texts")
        pooler = self._poolers.get((oov, pooling)) or self._pooler(oov, pooling)
        rows, unanswered = pooler.vectors(texts, normalize, sources)
        return filled(rows, texts, missing) if unanswered or missing not in _FILLERS else rows

    def embeddings(
        self,
        texts: Iterable[str],
        oov: Oov | None,
        pooling: Pooling | None,
        normalize: bool,
        missing: Missing,
    ) -> Embeddings:
        sources = np.zeros(_SOURCES, np.int64)
        rows = self.embed(texts, oov, pooling, normalize, missing, sources)
        return Embeddings(rows, sources.tolist()[: len(SOURCES)])

    def _pooler(self, oov: Oov | None, pooling: Pooling | None) -> "Pooler":
        composer, about = self._composer, self._metadata
        means, weighted = (
            composer.means(oov),
            choice("pooling", pooling or about.pooling, _WEIGHTED),
        )
        self._poolers[oov, pooling] = composer.engine.pooler(about.tokenizer, means, weighted)
        return self._poolers[oov, pooling]
