"""Neighbour queries: the filters, and how a search applies them before it cuts the top k."""

import dataclasses
import itertools
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from .arrays import Array, Sieve, unit
from .errors import BadInput
from .layout import Oov
from .lines import as_list, word_line
from .options import Range, check_options
from .results import Lookup, Neighbor, Neighbors
from .tokens import fold, letters_only

if TYPE_CHECKING:
    from .model import Model


@dataclasses.dataclass(frozen=True, kw_only=True)
class Filters:
    """The keywords of `Model.neighbors`, the flags of its command and the fields of its routes."""

    min_count: Annotated[int, "Only words seen at least this often.", Range(0, 1 << 53)] = 0
    min_score: Annotated[float | None, "Only words with at least this cosine.", Range(-1, 1)] = None
    prefix: Annotated[str, "Only words that start with this."] = ""
    exclude: Annotated[tuple[str, ...], "Words to leave out."] = ()
    letters_only: Annotated[bool, "No words with digits or punctuation."] = False
    exclude_variants: Annotated[bool, "No other case or inflection of the query."] = False
    exact: Annotated[bool, "Scan every word, even where the model has an index."] = False

    def __post_init__(self) -> None:
        check_options(self)


NO_FILTERS = Filters()
MAX_VARIED = 20  # each is compared with each candidate


def direction(vector: Any, dim: int) -> Array:
    """A caller's vector at length 1."""
    try:
        values = np.asarray(vector, np.float64)
    except (TypeError, ValueError):
        raise BadInput("a vector must be a list of numbers") from None
    if values.shape != (dim,):
        raise BadInput(f"a vector must be a list of {dim} numbers, not {values.size}")
    peak = np.abs(values).max()
    if not 0 < peak < math.inf:
        raise BadInput("a vector must be finite and not all zeros")
    return unit((values / peak).astype(np.float32))


class Search:
    """One query's settings. `own` are the words that the query was made from."""

    def __init__(self, model: "Model", k: int, filters: Filters, own: Iterable[str] = ()) -> None:
        if not isinstance(k, int | np.integer) or k < 1:
            raise BadInput(f"k must be a whole number of 1 or more, not {k!r}")
        self._model, self._k, self._filters = model, int(k), filters
        self._own = [self._spelt(word) for word in own]
        if filters.exclude_variants and len(self._own) > MAX_VARIED:
            raise BadInput(f"exclude_variants takes a query of at most {MAX_VARIED} words")
        self._banned = {*self._own, *map(self._spelt, filters.exclude)}
        self._banned.update(token for word in self._own if " " in word for token in word.split())
        self._prefix = filters.prefix
        if self._prefix:
            self._spelt(self._prefix)
            if model.metadata.tokenizer == "words":
                self._prefix = fold(self._prefix)

    def _spelt(self, word: str) -> str:
        return word_line(word, self._model.metadata.tokenizer).decode()

    def _wanted(self, word: str) -> bool:
        if self._filters.exclude_variants:
            related = self._model.variants.related
            if any(related(own, word) for own in self._own):
                return False
        return word not in self._banned

    def _kept(self, words: list[str], scores: list[float]) -> list[Neighbor]:
        pairs = zip(words, scores, strict=False)
        if self._filters.exclude_variants:
            return [Neighbor(*pair) for pair in pairs if self._wanted(pair[0])]
        return [tuple.__new__(Neighbor, pair) for pair in pairs if pair[0] not in self._banned]

    def in_vocabulary(self, query: Array, lookup: Lookup | None = None) -> Neighbors:
        """The words nearest to a unit vector."""
        model, filters, k = self._model, self._filters, self._k
        floor = -2.0 if filters.min_score is None else filters.min_score - 1e-7
        prefix = self._prefix.encode()
        sieve = Sieve(floor, int(filters.min_count), bool(filters.letters_only), prefix)
        # The index was tuned on the whole vocabulary, so its recall says nothing of a part.
        narrowed = filters.exact or filters.min_count or filters.letters_only or prefix
        reach = math.inf if narrowed or model.metadata.reach is None else model.metadata.reach
        asked = k + len(self._banned) + 10 * filters.exclude_variants
        while True:
            asked = min(asked, len(model))
            ids, scores = model.engine.nearest(query, asked, sieve, reach)
            found = self._kept(model.words_at(ids.tolist()), scores.tolist())
            if len(found) >= k or asked == len(model) or ids[-1] < 0:
                return Neighbors(found[:k], reach == math.inf, lookup)
            asked *= 4

    def among(
        self, query: Array, candidates: Iterable[str], oov: Oov | None, lookup: Lookup | None
    ) -> Neighbors:
        """The caller's own candidates, ranked. Those with no vector are left out."""
        model, filters = self._model, self._filters
        words = list(dict.fromkeys(as_list(candidates, "among")))
        scores = model.vectors(words, oov=oov, normalize=True, missing="nan") @ query
        floor = -2.0 if filters.min_score is None else filters.min_score

        def wanted(word: str) -> bool:
            spelt = self._spelt(word)
            return (
                self._wanted(spelt)
                and spelt.startswith(self._prefix)
                and (not filters.letters_only or letters_only(spelt))
                and (not filters.min_count or model.count(word) >= filters.min_count)
            )

        order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= floor)]
        ranked = zip(
            map(words.__getitem__, order.tolist()), scores[order].clip(-1, 1).tolist(), strict=True
        )
        found = (Neighbor(word, score) for word, score in ranked if wanted(word))
        return Neighbors(itertools.islice(found, min(self._k, len(words))), True, lookup)
