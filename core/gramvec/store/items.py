"""The arrays of a model's items: the user's own texts, indexed by spelling and by meaning.

Shapes are for N items, T terms (kernels/item_terms.py), G n-grams, C clusters and D dimensions.
"""

import itertools
import reprlib
from collections.abc import Callable
from typing import Any, NamedTuple

import orjson

from ..errors import BadInput, BadModel
from .arrays import Words
from .matrices import Array
from .rows import Rows

DAMAGED = "the model's items are damaged"
SKETCH_BITS = 256
MAX_CLUSTERS = 1 << 16  # bounds the scratch space that the search takes from the stack


class Lists(NamedTuple):
    """List i is ``members[starts[i]:starts[i + 1]]``."""

    starts: Array  # uint32
    members: Array  # uint32
    weights: Array  # float32, one for each member; empty where members have none


class Catalogue(NamedTuple):
    """The items as they were given. No part of it depends on the model's vectors."""

    records: Array  # uint8: for each item, the JSON of [id, text, fields or null], without brackets
    offsets: Array  # int64[N + 1], into `records`
    ids: Words  # each item's id as text
    fields: Array  # uint8: the names of the kept fields, as a JSON list
    labels: Words  # every `label` that an item has
    labelled: Lists  # the items with each label

    def values(self, part: slice) -> list[Any]:
        """The id, the text and the fields of each of these items in turn."""
        ends = self.offsets[part.start : part.stop + 1].tolist()
        joined = b",".join([self.records.data[a:b] for a, b in itertools.pairwise(ends)])
        values = parsed(b"[%b]" % joined)
        if len(values) != 3 * (part.stop - part.start):
            raise BadModel(DAMAGED)
        return values

    def field_names(self) -> list[str]:
        return [str(name) for name in parsed(self.fields.data)]


def parsed(stored: bytes | memoryview) -> list[Any]:
    """A JSON list."""
    try:
        values = orjson.loads(stored)
    except ValueError:
        values = None
    if not isinstance(values, list):
        raise BadModel(DAMAGED)
    return values


class Spelling(NamedTuple):
    """What kernels/likeness.py compares spellings by."""

    terms: Words  # `counts` are of the items that hold each
    rarities: Array  # float32[T]
    worded: Array  # uint8[T]: 1 for a word of the model's, without digits
    lengths: Array  # float32[T]: of each term's vector of n-grams
    near: Array  # int32 hash table: key of a near spelling -> terms
    grams: Array  # int64 hash table: key -> n-gram
    gram_rarities: Array  # float32[G]; 0 for one that is in too many terms
    gram_terms: Lists
    like: Lists  # each term's likest others, with their likeness
    term_items: Lists  # slots, with the term's weight in each
    item_terms: Lists  # the same, by slot


class Sketches(NamedTuple):
    """What kernels/sketches.py estimates cosines from."""

    centroids: Rows  # int8[C, D]
    starts: Array  # int32[C + 1]: each cluster's first slot
    frame: Rows  # int8[D, SKETCH_BITS]
    signs: Array  # int64[SKETCH_BITS / 64, N]
    scales: Array  # float32[N]: what a sign stands for


class Items(NamedTuple):
    """An item has a *place* in the order given, and a *slot* in the order of the clusters."""

    catalogue: Catalogue  # by place; all else is by slot
    places: Array  # uint32[N]: of the item in each slot
    slots: Array  # uint32[N]: of the item at each place
    spelling: Spelling
    vectors: Rows  # int8[N, D], of length 1; zeros for an item with no vector
    sketches: Sketches


def assemble_items(
    array: Callable[..., Array], words: Callable[[str, int], Words], dim: int
) -> Items:
    """`array` and `words` fetch from the file, and refuse any other type or shape."""

    def length(name: str, dtype: str) -> int:
        return len(array(f"items.{name}", dtype, None))

    def lists(name: str, count: int, weighted: bool = False) -> Lists:
        return Lists(
            array(f"items.{name}.starts", "u4", count + 1),
            array(f"items.{name}.members", "u4", None),
            array(f"items.{name}.weights", "f4", length(f"{name}.members", "u4") * weighted),
        )

    def rows(name: str, count: int, width: int) -> Rows:
        values = array(f"items.{name}.values", "i1", count, width)
        return Rows(values, array(f"items.{name}.scales", "f4", count))

    size, clusters = length("places", "u4"), length("sketches.centroids.scales", "f4")
    terms, grams = length("spelling.rarities", "f4"), length("spelling.gram_rarities", "f4")
    labels = length("catalogue.labels.counts", "i8")
    if not (size and terms and clusters <= MAX_CLUSTERS):
        raise ValueError("impossible number of items")
    catalogue = Catalogue(
        array("items.catalogue.records", "u1", None),
        array("items.catalogue.offsets", "i8", size + 1),
        words("items.catalogue.ids", size),
        array("items.catalogue.fields", "u1", None),
        words("items.catalogue.labels", labels),
        lists("catalogue.labelled", labels),
    )
    spelling = Spelling(
        words("items.spelling.terms", terms),
        array("items.spelling.rarities", "f4", terms),
        array("items.spelling.worded", "u1", terms),
        array("items.spelling.lengths", "f4", terms),
        array("items.spelling.near", "i4", None),
        array("items.spelling.grams", "i8", None),
        array("items.spelling.gram_rarities", "f4", grams),
        lists("spelling.gram_terms", grams),
        lists("spelling.like", terms, weighted=True),
        lists("spelling.term_items", terms, weighted=True),
        lists("spelling.item_terms", size, weighted=True),
    )
    sketches = Sketches(
        rows("sketches.centroids", clusters, dim),
        array("items.sketches.starts", "i4", clusters + 1),
        rows("sketches.frame", dim, SKETCH_BITS),
        array("items.sketches.signs", "i8", SKETCH_BITS // 64, size),
        array("items.sketches.scales", "f4", size),
    )
    places, slots = array("items.places", "u4", size), array("items.slots", "u4", size)
    return Items(catalogue, places, slots, spelling, rows("vectors", size, dim), sketches)


def item_facts(items: Items | None) -> dict[str, object]:
    """For `Model.info`."""
    if items is None:
        return {"items": 0, "item_fields": []}
    return {"items": len(items.places), "item_fields": items.catalogue.field_names()}


def as_text(value: object) -> str:
    """Ids and filters compare as text, because a URL or a shell cannot tell 7 from "7"."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    try:
        encoded = orjson.dumps(value, default=str, option=orjson.OPT_SERIALIZE_NUMPY)
    except TypeError:  # such as a number of over 64 bits, which no item has
        raise BadInput(f"no id or field can have the value {reprlib.repr(value)}") from None
    return encoded.decode().strip('"')


def label(place: int, value: object) -> str:
    """That the kept field at this place has this value."""
    return f"{place}={as_text(value)}"
