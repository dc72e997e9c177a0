"""Packing items as they were given: their ids, texts and kept fields."""

import array
import collections
import itertools
import math
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import orjson

from ..errors import BadInput
from ..files.tables import Records
from ..store.items import Catalogue, Lists, as_text, label
from ..store.matrices import Array, frozen
from .hashing import searchable

_JSON = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
NO_WEIGHTS = frozen(np.empty(0, np.float32))


def numbering() -> dict[Any, int]:
    """A dict that gives each new key the next number."""
    return collections.defaultdict(itertools.count().__next__)


def grouped(owners: Array, members: Array, count: int) -> Lists:
    """The members of each of `count` owners, in the order given."""
    starts = np.concatenate([[0], np.cumsum(np.bincount(owners, minlength=count))])
    members = members[np.argsort(owners, kind="stable")]
    return Lists(frozen(starts.astype(np.uint32)), frozen(members.astype(np.uint32)), NO_WEIGHTS)


def build_catalogue(batches: Iterable[Records], keep: Sequence[str]) -> Catalogue:
    records, sizes, ids = bytearray(), array.array("q", [0]), dict[str, int]()
    labels, label_numbers, label_items = numbering(), array.array("q"), array.array("q")
    for batch in batches:
        kept = zip(*(batch.kept[field] for field in keep), strict=True) if keep else ()
        for item_id, text, values in itertools.zip_longest(batch.ids, batch.texts, kept):
            place, fields = len(ids), dict(zip(keep, values, strict=True)) if keep else None
            record = _record(item_id, text, fields, place)
            if (first := ids.setdefault(_id_text(item_id, place), place)) != place:
                raise BadInput(
                    f"items {first + 1:,} and {place + 1:,} both have the id "
                    f"{reprlib.repr(item_id)}: each needs its own"
                )
            records += record
            sizes.append(len(record))
            for name in _labels(record) if keep else ():
                label_numbers.append(labels[name])
                label_items.append(place)
    if not ids:
        raise BadInput("there are no items to index")
    labelled = grouped(np.asarray(label_numbers), np.asarray(label_items), len(labels))
    return Catalogue(
        records=frozen(np.frombuffer(records, np.uint8)),
        offsets=frozen(np.cumsum(sizes)),
        ids=searchable([name.encode() for name in ids], np.ones(len(ids))),
        fields=np.frombuffer(orjson.dumps(list(keep)), np.uint8),
        labels=searchable([name.encode() for name in labels], np.diff(labelled.starts)),
        labelled=labelled,
    )


def _id_text(item_id: Any, place: int) -> str:
    unusable = item_id is None or isinstance(item_id, bool | bytes | list | tuple | dict)
    if unusable or item_id == "" or (isinstance(item_id, float) and not math.isfinite(item_id)):
        raise BadInput(
            f"item {place + 1:,}: an id must be text or a number, not {reprlib.repr(item_id)}"
        )
    return as_text(item_id)


def _record(item_id: Any, text: Any, fields: dict[str, Any] | None, place: int) -> bytes:
    if not isinstance(text, str):
        raise BadInput(f"item {place + 1:,}: its text must be a string, not {reprlib.repr(text)}")
    try:
        return orjson.dumps((item_id, text, fields), default=str, option=_JSON)[1:-1]
    except TypeError as error:
        raise BadInput(f"item {place + 1:,} cannot be stored: {error}") from None


def _labels(record: bytes) -> Iterator[str]:
    """Of the values as they are stored. A list gives a label for each of its values."""
    for place, value in enumerate(orjson.loads(b"[%b]" % record)[2].values()):
        for each in value if isinstance(value, list) else [value]:
            yield label(place, each)
