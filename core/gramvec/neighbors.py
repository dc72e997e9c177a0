"""Neighbour queries: from what was asked to a direction, and from there to the top k words."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated, Any, NamedTuple

import numpy as np

from .arrays import Array, Sieve, unit
from .errors import BadInput, NoVector
from .layout import Oov
from .lines import word_line, word_lines
from .lookups import Composer
from .options import Range, check_options
from .results import Lookup, Neighbor, Neighbors
from .tokens import fold

MAX_VARIED = 20  # words of a query; each is compared with each candidate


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


class Target(NamedTuple):
    """What a search looks for."""

    direction: Array  # float32[dim], of length 1
    asked: Sequence[Lookup] = ()  # the words that it was made from
    query: Lookup | None = None  # if that was a single word


def word_target(found: Lookup) -> Target:
    if found.vector is None:
        raise NoVector(found.word)
    return Target(found.vector / math.sqrt(found.vector.dot(found.vector)), [found], found)


def analogy_target(
    composer: Composer, positive: list[str], negative: list[str], oov: Oov | None
) -> Target:
    found = composer.lookups(positive + negative, oov, normalize=True)
    if found.missing.any():
        raise NoVector(found[int(found.missing.argmax())].word)
    total = found.vectors[: len(positive)].sum(axis=0) - found.vectors[len(positive) :].sum(axis=0)
    if np.linalg.norm(total) < 1e-5:
        raise BadInput("the positive and negative words cancel out")
    return Target(unit(total), list(found))


def vector_target(vector: Any, dim: int) -> Target:
    try:
        values = np.asarray(vector, np.float64)
    except (TypeError, ValueError):
        raise BadInput("a vector must be a list of numbers") from None
    if values.shape != (dim,):
        raise BadInput(f"a vector must be a list of {dim} numbers, not {values.size}")
    peak = np.abs(values).max()
    if not 0 < peak < math.inf:
        raise BadInput("a vector must be finite and not all zeros")
    return Target(unit((values / peak).astype(np.float32)))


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
            prefix = prefix if composer.tokenizer == "whitespace" else fold(prefix)
        floor = -2.0 if filters.min_score is None else filters.min_score - 1e-7
        self._sieve = Sieve(floor, filters.min_count, filters.letters_only, prefix.encode())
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
            ids, scores = nearest(target.direction, wanted, self._sieve, self._reach)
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
        passing = candidates.units.any(axis=1) & (scores > self._sieve.min_score)
        if self._narrowed:
            passing &= candidates.passing(self._sieve)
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

    def passing(self, sieve: Sieve) -> Array:
        counts = [self._composer.count(word) if sieve.min_count else 0 for word in self.words]
        return self._composer.engine.passing(self.spelt[: len(counts)], np.array(counts), sieve)
