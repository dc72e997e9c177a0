"""The arrays of a model file, with their names, types and shapes."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from .arrays import BLOCK_WORDS, Affix, Index, Lexicon, Ngrams, Patterns, RareWords, Words
from .items import Items, assemble_items
from .matrices import Array, frozen
from .metadata import Metadata
from .pairs import NO_PAIRS, Pairs, PairTable
from .patterns import NO_PATTERNS
from .rare import no_rare_words
from .rows import Rows

MAX_DIM = 16_384


class Tables(NamedTuple):
    """A model's arrays. In the file each is named by its path here, as ``lexicon.words.text``."""

    lexicon: Lexicon
    search: Index
    letters: Array  # 1 for a word of letters only
    suggestions: Array  # id of a far commoner near-twin, or -1
    pairs: Pairs = NO_PAIRS
    items: Items | None = None
    context_matrix: Array | None = None  # float32[D, D]: see query/contexts.py


def flatten(group: Any, path: str = "") -> dict[str, Array]:
    """The arrays of nested named tuples, by the names that they have in the file."""
    if isinstance(group, np.ndarray):
        halves = group.dtype == np.uint16 and path.endswith(".values")
        return {path: group.view(np.float16) if halves else group}
    return {
        name: array
        for field in getattr(group, "_fields", ())
        if field != "rule"  # it follows from the metadata
        for name, array in flatten(getattr(group, field), f"{path}.{field}".lstrip(".")).items()
    }


def checked(arrays: Mapping[str, Array], name: str, dtype: str, *shape: int | None) -> Array:
    """An array of the file, if it has this type and shape. None is any length."""
    found = arrays[name]
    if (
        found.dtype != dtype
        or found.ndim != len(shape)
        or any(want not in (None, got) for want, got in zip(shape, found.shape, strict=True))
    ):
        raise ValueError(f"{name} has the wrong type or shape")
    return found


def least_typo_margin(words_seen: int) -> float:
    """A model that has seen few words takes more real ones for typos, so it must be surer."""
    return min(1.2, max(0.0, 0.7 * math.log(300_000 / words_seen)))


def assemble(arrays: Mapping[str, Array], metadata: Metadata) -> Tables:
    """Group a file's arrays. Kernels rely on these shapes, but on none of the values."""

    def array(name: str, dtype: str, *shape: int | None) -> Array:
        return checked(arrays, name, dtype, *shape)

    def rows(name: str, length: int | None) -> Rows:
        stored = arrays[f"{name}.values"].dtype.char
        values = array(f"{name}.values", stored if stored in "eb" else "f", length, dim)
        scales = array(f"{name}.scales", "f4", 0 if stored == "f" else len(values))
        return Rows(values.view(np.uint16) if stored == "e" else values, scales)

    def pair_table(name: str) -> PairTable:
        length = size if len(arrays[f"{name}.counts"]) else 0
        return PairTable(
            array(f"{name}.counts", "f4", length),
            array(f"{name}.spare", "f4", length),
            array(f"{name}.starts", "u4", length + 1),
            array(f"{name}.followers", "u4", None),
        )

    def word_list(name: str, length: int) -> Words:
        return Words(
            array(f"{name}.text", "u1", None),
            array(f"{name}.offsets", "u4", length + 1),
            array(f"{name}.table", "i4", None),
            array(f"{name}.counts", "i8", length),
        )

    size, dim = arrays["lexicon.vectors.values"].shape
    if not (size and 0 < dim <= MAX_DIM):
        raise ValueError("impossible size")
    words = word_list("lexicon.words", size)
    ngrams = Ngrams(
        array("lexicon.ngrams.table", "i8", None),
        rows("lexicon.ngrams.rows", None),
        metadata.rule,
    )
    spellings = array("lexicon.spellings", "i4", None)
    clusters, blocks = len(arrays["search.radii"]), len(arrays["search.ids"])
    index = Index(
        rows("search.centroids", clusters),
        array("search.radii", "f4", clusters),
        array("search.starts", "i4", clusters + 1),
        array("search.steps", "f4", dim),
        array("search.codes", "u1", blocks, -(-dim // 4) * 2 * BLOCK_WORDS),
        array(
            "search.signs", "u1", blocks, -(-dim // 8) * BLOCK_WORDS * (metadata.reach is not None)
        ),
        array("search.bounds", "f4", blocks, 2 * BLOCK_WORDS),
        array("search.ids", "i4", blocks, BLOCK_WORDS),
    )
    vectors = rows("lexicon.vectors", size)
    weights = frozen(np.empty(0, np.float32))
    if len(arrays.get("lexicon.weights", ())):
        weights = array("lexicon.weights", "f4", size)
    patterns, rare = NO_PATTERNS, no_rare_words(dim)  # version 1 has neither
    if "lexicon.patterns.priors" in arrays:
        patterns = Patterns(
            array("lexicon.patterns.letter_counts", "u2", None),
            array("lexicon.patterns.priors", "f4", *NO_PATTERNS.priors.shape),
            array("lexicon.patterns.affix_table", "i8", None),
            array("lexicon.patterns.affixes", "f4", None, len(Affix)),
        )
        marks = array("lexicon.rare.marks", "i8", None)
        rare = RareWords(
            array("lexicon.rare.table", "i4", None),
            marks,
            array("lexicon.rare.counts", "u1", len(marks)),
            Rows(
                array("lexicon.rare.vectors.values", "i1", len(marks), dim),
                array("lexicon.rare.vectors.scales", "f4", len(marks)),
            ),
        )
    scalars = (
        metadata.tokens,
        max(metadata.typo_margin, least_typo_margin(size + len(rare.marks))),
    )
    lexicon = Lexicon(words, vectors, weights, ngrams, spellings, patterns, rare, *scalars)
    if "lexicon.dropped" in arrays:
        lexicon = lexicon._replace(dropped=array("lexicon.dropped", "u4", None))
    pairs = NO_PAIRS  # as in version 1
    if "pairs.general.counts" in arrays:
        pairs = Pairs(pair_table("pairs.general"), pair_table("pairs.own"))
    letters, suggestions = array("letters", "u1", size), array("suggestions", "i4", size)
    items = None
    if any(name.startswith("items.") for name in arrays):
        items = assemble_items(array, word_list, dim)
    matrix = array("context_matrix", "f4", dim, dim) if "context_matrix" in arrays else None
    return Tables(lexicon, index, letters, suggestions, pairs, items, matrix)
