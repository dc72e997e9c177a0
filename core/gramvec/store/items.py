"""The arrays of a model's items: the user's own texts, indexed by spelling and by meaning.

Shapes are for N items, T terms and F features. kernels/item_terms.py says what the last two are.
"""

from collections.abc import Callable
from typing import NamedTuple

import orjson

from ..errors import BadModel
from .arrays import Index, Words
from .matrices import Array
from .rows import Rows

MAX_CLUSTERS = 1 << 16  # bounds the scratch space that the search takes from the stack


class Lists(NamedTuple):
    """List i is ``members[starts[i]:starts[i + 1]]``."""

    starts: Array  # uint32
    members: Array  # uint32
    weights: Array  # float32, one for each member; empty where members have none


class Catalogue(NamedTuple):
    """The items as they were given. No part of it depends on the model's vectors."""

    records: Array  # uint8: for each item, the JSON of `id,text,{fields}`, without brackets
    offsets: Array  # int64[N + 1], into `records`
    ids: Words  # each item's id as text
    fields: Array  # uint8: the names of the kept fields, as a JSON list
    labels: Words  # every `label` that an item has
    labelled: Lists  # the items with each label

    def field_names(self) -> list[str]:
        try:
            return [str(name) for name in orjson.loads(self.fields.data)]
        except (ValueError, TypeError):
            raise BadModel("the model's items are damaged") from None


class Spelling(NamedTuple):
    """The items' TF-IDF vectors, factored as items × terms × features."""

    terms: Words  # `counts` are of the items that hold each
    near: Array  # int32 hash table: key of a near spelling -> terms
    features: Array  # int64 hash table: key -> feature
    rarities: Array  # float32[F]: inverse document frequencies
    feature_terms: Lists
    term_items: Lists  # with the term's weight in each item
    item_terms: Lists  # the same, by item
    usual_weights: Array  # float32[T]: each term's mean weight in the items that hold it


class Items(NamedTuple):
    catalogue: Catalogue
    spelling: Spelling
    vectors: Rows  # int8[N, D], of length 1; zeros for an item with no vector
    clusters: Index  # of the items that have a vector


def assemble_items(
    array: Callable[..., Array], words: Callable[[str, int], Words], index: Index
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

    size, terms = length("vectors.scales", "f4"), length("spelling.usual_weights", "f4")
    labels, features = length("catalogue.labels.counts", "i8"), length("spelling.rarities", "f4")
    if not (size and terms and len(index.radii) <= MAX_CLUSTERS):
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
        array("items.spelling.near", "i4", None),
        array("items.spelling.features", "i8", None),
        array("items.spelling.rarities", "f4", features),
        lists("spelling.feature_terms", features),
        lists("spelling.term_items", terms, weighted=True),
        lists("spelling.item_terms", size, weighted=True),
        array("items.spelling.usual_weights", "f4", terms),
    )
    vectors = Rows(
        array("items.vectors.values", "i1", size, len(index.steps)),
        array("items.vectors.scales", "f4", size),
    )
    return Items(catalogue, spelling, vectors, index)


def item_facts(items: Items | None) -> dict[str, object]:
    """For `Model.info`."""
    if items is None:
        return {"items": 0, "item_fields": []}
    return {"items": len(items.vectors.scales), "item_fields": items.catalogue.field_names()}


def as_text(value: object) -> str:
    """Ids and filters compare as text, because a URL or a shell cannot tell 7 from "7"."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return orjson.dumps(value, default=str, option=orjson.OPT_SERIALIZE_NUMPY).decode().strip('"')


def label(place: int, value: object) -> str:
    """That the kept field at this place has this value."""
    return f"{place}={as_text(value)}"
