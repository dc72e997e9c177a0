"""Searching a model's items."""

import functools
import itertools
import math
import numbers
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import BadInput
from ..kernels.catalogue import copy_records, place_of
from ..kernels.jit import specialised
from ..kernels.matching import LEAST_SCORE, Effort, Scratch, best_items, new_scratch
from ..kernels.pinning import pinned
from ..options import checked_k
from ..store.arrays import Words
from ..store.items import Items, as_text, label, parsed
from ..store.matrices import Array
from ..text.query_text import utf8
from .composer import Composer
from .hits import Hit, Hits
from .item_text import read_texts
from .threads import in_parts

Where = Mapping[str, Any]

EXHAUSTIVE = Effort(0, 0, 0)
LEAST_SHARE = 0.05  # where fewer of the items pass the filters, all that do are scored
PART_TEXTS = 64  # of a batch, which a thread takes at a time
BATCH_CELLS = 1 << 16  # hits that are fetched at once, which bounds the memory
_EVERY_ITEM = np.empty(0, np.uint8)


@functools.lru_cache(64)
def effort_for(size: int, passing: int, k: int) -> Effort:
    """What finds nearly all of the best k, among so many items of which some pass the filters."""
    candidates = 2 * k + math.isqrt(size) // 8
    if passing < max(8 * candidates, LEAST_SHARE * size):
        return EXHAUSTIVE
    postings, sketches = 100 * k + size // 32, 10_000 + 100 * k + size // 25
    return Effort(postings * size // passing, sketches * size // passing, candidates)


class ItemSearch:
    """Safe to share between threads."""

    def __init__(self, items: Items | None, composer: Composer, known: Words) -> None:
        if items is None:
            raise BadInput("this model has no items to search: add some with `gramvec index`")
        self._composer, self._catalogue = composer, pinned(items.catalogue)
        self._size, self._terms = len(items.vectors.values), len(items.spelling.rarities)
        self._items, self._known = pinned(items), pinned(known)
        self._fields = items.catalogue.field_names()
        self._idle = [self._new_scratch()]  # a thread takes one out, so none is ever shared
        floats, ids = np.empty((0, 0), np.float32), np.empty((0, 0), np.int64)
        arguments = (b"", floats, _EVERY_ITEM, EXHAUSTIVE, 0.0, self._idle[0], ids, floats)
        self._kernel = specialised(best_items, self._items, self._known, *arguments)
        self._copy = specialised(copy_records, self._catalogue, ids, _EVERY_ITEM)
        place_of(items.catalogue.ids, b"")  # so that no query waits for it to compile

    def _new_scratch(self) -> Scratch:
        return pinned(new_scratch(self._size, self._terms))

    def _scratch(self) -> Scratch:
        try:
            return self._idle.pop()
        except IndexError:
            return self._new_scratch()

    def search(
        self,
        text: str | None,
        like: Any,
        k: int,
        min_score: float | None,
        where: Where | None,
        exact: bool,
    ) -> Hits:
        if text is not None and like is None:
            return self.search_batch([text], k, min_score, where, exact)[0]
        if text is not None or like is None:
            raise BadInput("give one of: a text, the id of an item to be like")
        return self._like(like, k, min_score, where, exact)

    def _like(
        self, item_id: Any, k: int, min_score: float | None, where: Where | None, exact: bool
    ) -> Hits:
        """The items nearest to an item's text, without that item."""
        place = place_of(self._catalogue.ids, utf8(as_text(item_id)))
        if place < 0:
            raise BadInput(f"no item has the id {reprlib.repr(item_id)}")
        own_id, text, _ = self._items.catalogue.values(slice(place, place + 1))
        hits = self.search_batch([text], checked_k(k) + 1, min_score, where, exact)[0]
        hits[:] = [hit for hit in hits if hit.id != own_id][:k]
        return hits

    def search_batch(
        self, texts: list[str], k: int, min_score: float | None, where: Where | None, exact: bool
    ) -> list[Hits]:
        k, floor = min(checked_k(k), self._size), _floor(min_score)
        allowed, passing = _EVERY_ITEM, self._size
        if where is not None and where != {}:
            allowed = self._allowed(where)
            passing = int(np.count_nonzero(allowed))
        effort = EXHAUSTIVE if exact else effort_for(self._size, passing, k)
        if len(texts) == 1:
            return self._search(k, allowed, effort, floor, texts)
        search = functools.partial(self._search, k, allowed, effort, floor)
        return in_parts(search, texts, min(PART_TEXTS, 1 + BATCH_CELLS // k))

    def _search(
        self, k: int, allowed: Array, effort: Effort, floor: float, texts: list[str]
    ) -> list[Hits]:
        lines, vectors = read_texts(self._composer, texts)
        ids, scores = np.empty((len(texts), k), np.int64), np.empty((len(texts), k), np.float32)
        tables, scratch = (self._items, self._known), self._scratch()
        room = self._kernel(*tables, lines, vectors, allowed, effort, floor, scratch, ids, scores)
        self._idle.append(scratch)
        records = np.empty(room, np.uint8)
        values = parsed(records.data[: self._copy(self._catalogue, ids, records)])
        if len(values) == 3 * ids.size:
            found, ends = scores.ravel(), range(k, ids.size + 1, k)
        else:
            found, ends = scores[ids >= 0], (ids >= 0).sum(axis=1).cumsum().tolist()
        rows = zip(values[0::3], found.tolist(), values[1::3], values[2::3])  # noqa: B905 - slow
        hits = map(tuple.__new__, itertools.repeat(Hit), rows)  # Hit() takes twice as long
        results, start = [], 0
        for end in ends:
            results.append(Hits(itertools.islice(hits, end - start)))
            start = end
        if effort is EXHAUSTIVE:
            for each in results:
                each.exact = True
        return results

    def _allowed(self, where: Where) -> Array:
        """1 for each slot whose item has one of the values given for each field."""
        if not isinstance(where, Mapping):
            raise BadInput(f"where must map fields to values, not {reprlib.repr(where)}")
        labels, (starts, members, _) = self._catalogue.labels, self._catalogue.labelled
        allowed = np.ones(self._size, np.uint8)
        for field, given in where.items():
            if field not in self._fields:
                kept = ", ".join(map(repr, self._fields)) or "none: index with --keep"
                raise BadInput(f"no field {reprlib.repr(field)} to filter by. Kept fields: {kept}")
            values = given if isinstance(given, list | tuple | set | frozenset) else [given]
            having = np.zeros(self._size, np.uint8)
            for wanted in {label(self._fields.index(field), value) for value in values}:
                if (place := place_of(labels, utf8(wanted))) >= 0:
                    holders = members[starts[place] : starts[place + 1]]
                    having.put(self._items.slots.take(holders, mode="clip"), 1, mode="clip")
            allowed &= having
        return allowed


def _floor(min_score: float | None) -> float:
    if min_score is None:
        return LEAST_SCORE
    if not (isinstance(min_score, numbers.Real) and 0 <= min_score <= 1):
        raise BadInput(f"min_score must be from 0 to 1, not {reprlib.repr(min_score)}")
    return max(LEAST_SCORE, float(min_score) - 1e-7)
