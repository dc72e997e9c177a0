"""The top k words in a direction, among the vocabulary or among the caller's candidates."""

import itertools
import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ..errors import BadInput
from ..kernels.records import ScanFilters
from ..store.matrices import Array, unit
from ..store.metadata import Oov
from ..text.query_text import word_line, word_lines
from ..text.tokens import fold
from .composer import Composer
from .filters import Filters
from .results import Neighbor, Neighbors
from .targets import Target

MAX_VARIED = 20  # words of a query; each is compared with each candidate


class Search:
    """A k and filters, which apply before the top k is cut. It serves any number of targets."""

    def __init__(self, composer: Composer, reach: float | None, k: int, filters: Filters) -> None:
        if not isinstance(k, int | np.integer) or k < 1:
            raise BadInput(f"k must be a whole number of 1 or more, not {k!r}")
        self._composer, self._k, self._filters = composer, int(k), filters
        self._excluded = set(map(self._spelt, filters.exclude))
        prefix = filters.prefix
        if prefix:
            self._spelt(prefix)  # refuses what is no word
            prefix = fold(prefix, composer.tokenizer)
        floor = -2.0 if filters.min_score is None else filters.min_score - 1e-7
        self._scan_filters = ScanFilters(
            floor, filters.min_count, filters.letters_only, prefix.encode()
        )
        self._narrowed = bool(filters.min_count or filters.letters_only or prefix)
        # The index was tuned on the whole vocabulary, so its recall says nothing of a part.
        self._reach = math.inf if reach is None or filters.exact or self._narrowed else reach

    def _spelt(self, word: str) -> str:
        return word_line(word, self._composer.tokenizer).decode()

    def _banned(self, target: Target) -> set[str]:
        """The excluded words, and the query's own."""
        own = [self._spelt(lookup.word) for lookup in target.asked]
        return self._excluded.union(own, *(word.split(" ") for word in own if " " in word))

    def _varied(self, target: Target) -> list[str]:
        """The words whose variants are left out."""
        if not self._filters.exclude_variants:
            return []
        if len(target.asked) > MAX_VARIED:
            raise BadInput(f"exclude_variants takes a query of at most {MAX_VARIED} words")
        corrections = [lookup.corrected for lookup in target.asked if lookup.corrected]
        return [self._spelt(lookup.word) for lookup in target.asked] + corrections

    def _is_variant(self, word: str, varied: list[str]) -> bool:
        related = self._composer.variants.related
        return any(related(own, word) for own in varied)

    def in_vocabulary(self, target: Target) -> Neighbors:
        words, banned, varied = self._composer.words, self._banned(target), self._varied(target)
        nearest = self._composer.engine.nearest
        wanted = self._k + len(banned) + 10 * bool(varied)
        while True:
            wanted = min(wanted, len(words))
            ids, scores = nearest(target.direction, wanted, self._scan_filters, self._reach)
            pairs = zip(words.at(ids.tolist()), scores.tolist(), strict=False)
            found = [tuple.__new__(Neighbor, pair) for pair in pairs if pair[0] not in banned]
            if varied:
                found = [each for each in found if not self._is_variant(each.word, varied)]
            if len(found) >= self._k or wanted == len(words) or ids[-1] < 0:
                exact = self._reach == math.inf
                return Neighbors(found[: self._k], exact, target.query, target.asked)
            wanted *= 4

    def among(self, target: Target, candidates: "Candidates", keep_own: bool) -> Neighbors:
        """The caller's own candidates, ranked. Those with no vector are left out."""
        banned = self._excluded if keep_own else self._banned(target)
        varied, scores = self._varied(target), candidates.units @ target.direction
        passing = candidates.units.any(axis=1) & (scores > self._scan_filters.min_score)
        if self._narrowed:
            passing &= candidates.passing(self._scan_filters)
        order = np.argsort(-scores, kind="stable")
        found = (
            Neighbor(candidates.words[i], max(-1.0, min(1.0, scores.item(i))))
            for i in order[passing[order]].tolist()
            if candidates.spelt[i] not in banned
            and not (varied and self._is_variant(candidates.spelt[i], varied))
        )
        top = itertools.islice(found, min(self._k, len(order)))
        return Neighbors(top, True, target.query, target.asked)


class Candidates:
    """The words of `among`, each once, with their unit vectors."""

    def __init__(self, composer: Composer, words: Iterable[str], oov: Oov | None) -> None:
        self._composer = composer
        self.words = list(dict.fromkeys(words))
        self.units = unit(composer.vectors(self.words, oov))

    @cached_property
    def spelt(self) -> list[str]:
        return word_lines(self.words, self._composer.tokenizer).decode().split("\n")

    def passing(self, filters: ScanFilters) -> Array:
        counts = [self._composer.count(word) if filters.min_count else 0 for word in self.words]
        return self._composer.engine.passing(self.spelt[: len(counts)], np.array(counts), filters)
