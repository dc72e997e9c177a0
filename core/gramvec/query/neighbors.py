"""The top k words in a direction, among the vocabulary or among the caller's candidates."""

import itertools
import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..errors import BadInput
from ..kernels.records import ScanFilters
from ..options import checked_k
from ..store.matrices import Array, unit
from ..store.metadata import Oov
from ..text.query_text import word_line, word_lines
from ..text.tokens import fold
from .composer import Composer
from .filters import Filters
from .lookups import Lookups
from .results import Lookup, Neighbor, Neighbors
from .targets import Target, word_target
from .threads import in_parts

MAX_VARIED = 20  # words of a query; each is compared with each candidate
SCANNED_TOGETHER = 32
WORDS_FOR_A_NEIGHBOR = 100  # that may be decoded


class _Pending(NamedTuple):
    target: Target
    banned: set[str]
    varied: list[str]
    wanted: int  # words to scan for at first


def _nothing(lookup: Lookup) -> Neighbors:
    return Neighbors([], True, lookup, [lookup])


class Search:
    """A k and filters, which apply before the top k is cut. It serves any number of targets."""

    def __init__(self, composer: Composer, reach: float | None, k: int, filters: Filters) -> None:
        self._composer, self._k, self._filters = composer, checked_k(k), filters
        self._size = len(composer.words)
        self._words_at: Callable[[list[int]], list[str]] = composer.words.at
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
        if target.query is not None:
            word = self._spelt(target.query.word)
            return {*self._excluded, word, *word.split(" ")}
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
        self._expect(1)
        return self._settled(self._begun(target))

    def _expect(self, queries: int) -> None:
        """With many neighbours to name, decoding the whole vocabulary once is worth its memory."""
        if queries * self._k * WORDS_FOR_A_NEIGHBOR > self._size:
            words = self._composer.words.all
            self._words_at = lambda ids: [words[i] for i in ids if 0 <= i < len(words)]

    def _begun(self, target: Target) -> _Pending:
        banned, varied = self._banned(target), self._varied(target)
        wanted = self._k + len(banned) + 10 * bool(varied)
        return _Pending(target, banned, varied, min(wanted, self._size))

    def _settled(self, pending: _Pending) -> Neighbors:
        """Scan for more and more words, until enough are left."""
        wanted, nearest = pending.wanted, self._composer.engine.nearest
        direction = pending.target.direction[None]
        while True:
            ids, scores = nearest(direction, wanted, self._scan_filters, self._reach)
            found = self._kept(pending, ids.tolist()[0], scores.tolist()[0])
            if found is not None:
                return found
            wanted = min(4 * wanted, self._size)

    def _kept(self, pending: _Pending, ids: list[int], scores: list[float]) -> Neighbors | None:
        """A scan's words less those that are left out, or None if it must look for more."""
        target, banned, varied, _ = pending
        pairs = zip(self._words_at(ids), scores)  # noqa: B905 - strict is slow
        found = [tuple.__new__(Neighbor, pair) for pair in pairs if pair[0] not in banned]
        if varied:
            found = [each for each in found if not self._is_variant(each.word, varied)]
        if len(found) < self._k and len(ids) < self._size and ids[-1] >= 0:
            return None
        return Neighbors(found[: self._k], self._reach == math.inf, target.query, target.asked)

    def for_each(self, lookups: Lookups, candidates: "Candidates | None") -> list[Neighbors]:
        """The neighbours of each word. One with no vector gets none."""
        if candidates is not None:
            return [
                _nothing(each)
                if each.vector is None
                else self.among(word_target(each), candidates, False)
                for each in lookups
            ]
        self._expect(len(lookups))
        return in_parts(self._for_group, lookups, SCANNED_TOGETHER)

    def _for_group(self, lookups: list[Lookup]) -> list[Neighbors]:
        results: dict[int, Neighbors] = {}
        alike: dict[int, dict[int, _Pending]] = {}  # by the number of words wanted, then by place
        for place, each in enumerate(lookups):
            if each.vector is None:
                results[place] = _nothing(each)
            else:
                pending = self._begun(word_target(each))
                alike.setdefault(pending.wanted, {})[place] = pending
        nearest = self._composer.engine.nearest
        for wanted, group in alike.items():
            directions = np.array([pending.target.direction for pending in group.values()])
            ids, scores = nearest(directions, wanted, self._scan_filters, self._reach)
            for place, *scanned in zip(group, ids.tolist(), scores.tolist(), strict=True):
                found = self._kept(group[place], *scanned)
                results[place] = self._settled(group[place]) if found is None else found
        return [results[place] for place in range(len(lookups))]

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
