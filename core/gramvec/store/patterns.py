"""Learning from a vocabulary how its words are built, in any language.

Two things are counted. Runs of letters tell a possible word from an impossible one. And wherever a
word starts or ends with another, their *closeness* (the cosine, from 0 for strangers to 1) says how
much such a part means: first by the lengths of the part and the rest, then by the rest itself. So
"-less" comes out as an ending that keeps its stem's meaning, and "-pet" does not.
"""

from typing import NamedTuple

import numpy as np

from . import hash_table
from .arrays import Patterns, Words
from .hash_table import SEED, cell_of, mix
from .matrices import Array, frozen, slices, unit
from .rows import Rows

HEAD, TAIL = 0, 1  # the side of the word that a part is on
ORDER = 5  # letters in the longest run that is counted
MIN_PART = 3  # bytes
MAX_AFFIX = 10
PART_BYTES, REST_BYTES = 11, 7  # longer ones share a prior
_MAX_WORDS, _MAX_BYTES = 60_000, 24  # of the words that are learnt from
_SETTLED_COUNT, _FEWEST_WORDS = 5, 2000
_MIN_SUPPORT, _MIN_DROPPING_SUPPORT = 3, 8  # words that have an affix
_DOUBT = 4  # a mean of this many words is trusted half
_USUAL_CLOSENESS = 0.4

NO_PATTERNS = Patterns(
    frozen(np.empty(0, np.uint16)),
    frozen(np.zeros((2, 2, PART_BYTES, REST_BYTES), np.float32)),
    frozen(np.zeros(2, np.int64)),
    frozen(np.empty((0, 3), np.float32)),
)


def settled_words(counts: Array) -> int:
    """How many words the patterns are learnt from: --min-count and a few new words change none."""
    common = np.count_nonzero(counts[:_MAX_WORDS] >= _SETTLED_COUNT)
    return max(int(common), min(len(counts), _FEWEST_WORDS))


def learn_patterns(words: Words, vectors: Rows) -> Patterns:
    text = words.text[: words.offsets[settled_words(words.counts)]].tobytes()
    spelt = text.split(b"\n")[:-1][: len(words.counts)]
    units = unit(vectors.floats(slice(len(spelt))))
    splits = _splits(spelt)
    closeness = _closeness(units, splits)

    kinds = np.ravel_multi_index(splits.kinds, NO_PATTERNS.priors.shape)
    whole = splits.dropped == 0
    sums, counts = (
        np.bincount(kinds, weights, NO_PATTERNS.priors.size)
        for weights in (closeness * whole, whole)
    )
    priors = (sums + _DOUBT * _USUAL_CLOSENESS) / (counts + _DOUBT)

    short = splits.rest_bytes <= MAX_AFFIX
    named, places = np.unique(
        splits.dropped[short] << 32 | splits.rest_keys[short], return_inverse=True
    )
    support = np.bincount(places)
    room = np.bincount(places, 1 - priors[kinds][short])
    bonus = np.bincount(places, (closeness - priors[kinds])[short]) / (room + _DOUBT / 2)
    keys, dropped = named & 0xFFFFFFFF, named >> 32
    # Nearly any start of a word is some other word less a letter, so those need more proof.
    kept = np.where(
        dropped > 0, (support >= _MIN_DROPPING_SUPPORT) & (bonus > 0.05), support >= _MIN_SUPPORT
    )
    return Patterns(
        frozen(_letter_counts(text.decode(errors="replace"))),
        frozen(priors.reshape(NO_PATTERNS.priors.shape).astype(np.float32)),
        hash_table.build(keys[kept], np.arange(kept.sum()), "i8"),
        frozen(np.column_stack([bonus, np.log(support), dropped])[kept].astype(np.float32)),
    )


def _letter_counts(text: str) -> Array:
    """A line feed stands at each end of a word. Cell 0 has the number of letters, over 64."""
    letters = np.frombuffer(f"\n{text}".encode("utf-32-le"), np.uint32).astype(np.int64)
    counts, keys = np.zeros(2 * len(letters) + 1024, np.int64), np.full(len(letters) + 1, SEED)
    for order in range(ORDER):
        keys = mix(keys[:-1], letters[order:])
        counts += np.bincount(cell_of(keys, len(counts)), minlength=len(counts))
    counts[0] = len(letters) // 64 + 1
    return np.minimum(counts, 0xFFFF).astype(np.uint16)


class _Splits(NamedTuple):
    """Every way in which a word is another, its part, and a rest."""

    words: Array
    parts: Array
    sides: Array
    part_bytes: Array
    rest_bytes: Array
    rest_keys: Array  # mixed with the side
    rest_known: Array  # whether the rest is a word too
    dropped: Array  # the part's last letter, if the word lacks it

    @property
    def kinds(self) -> tuple[Array, ...]:
        """Each one's place in `Patterns.priors`."""
        part = np.minimum(self.part_bytes, PART_BYTES - 1)
        return self.sides, self.rest_known, part, np.minimum(self.rest_bytes, REST_BYTES - 1)


def _splits(words: list[bytes]) -> _Splits:
    lengths = np.array([len(word) if len(word) <= _MAX_BYTES else 0 for word in words])
    letters = np.array(words, f"S{_MAX_BYTES}").view(np.int8).reshape(len(words), _MAX_BYTES)
    boundary = (letters & -64 != -128) & (np.arange(_MAX_BYTES) < lengths[:, None])
    owners, cuts = np.nonzero(boundary[:, 1:])
    cuts += 1
    heads, tails = _piece_keys(letters, lengths)
    whole = _Finder(tails[:, 0], lengths >= MIN_PART)
    head_keys, tail_keys = heads[owners, cuts], tails[owners, cuts]
    tail_bytes = lengths[owners] - cuts
    head_known, tail_known = np.zeros((2, len(owners)), np.int64)
    (with_head, head_ids), (with_tail, tail_ids) = whole.find(head_keys), whole.find(tail_keys)
    head_known[with_head], tail_known[with_tail] = 1, 1

    rows = np.arange(len(words))
    last = np.where(boundary, np.arange(_MAX_BYTES), 0).max(axis=1)
    last_letters = np.zeros(len(words), np.int64)
    for i in range(3):
        byte = letters[rows, np.minimum(last + i, _MAX_BYTES - 1)].astype(np.int64) & 0xFF
        last_letters |= np.where(last + i < lengths, byte, 0) << 8 * i
    stems = (last >= MIN_PART) & (lengths - last <= 3) & (rows < len(words) // 3)
    clipped = _Finder(heads[rows, last], stems)
    with_stem, stem_ids = clipped.find(head_keys)
    short = tail_bytes[with_stem] <= MAX_AFFIX
    changed = short & (
        letters[owners[with_stem], cuts[with_stem]] != letters[stem_ids, last[stem_ids]]
    )
    with_stem, stem_ids = with_stem[changed], stem_ids[changed]

    def on_head(at: Array, ids: Array, dropped: Array) -> _Splits:
        rest = (tail_bytes[at], mix(tail_keys[at], HEAD), tail_known[at])
        return _Splits(owners[at], ids, np.full(len(at), HEAD), cuts[at], *rest, dropped)

    at = with_tail
    rest = (cuts[at], mix(head_keys[at], TAIL), head_known[at])
    groups = (
        on_head(with_head, head_ids, 0 * head_ids),
        on_head(with_stem, stem_ids, last_letters[stem_ids]),
        _Splits(owners[at], tail_ids, np.full(len(at), TAIL), tail_bytes[at], *rest, 0 * at),
    )
    return _Splits(*map(np.concatenate, zip(*groups, strict=True)))


def _piece_keys(letters: Array, lengths: Array) -> tuple[Array, Array]:
    """The keys of ``word[:i]`` and of ``word[i:]``, for each word and place."""
    heads, tails = np.full((2, _MAX_BYTES, len(letters)), SEED, np.uint32)
    for i, column in enumerate(letters.T.astype(np.uint32)):
        if i + 1 < _MAX_BYTES:
            heads[i + 1] = mix(heads[i], column)
        longer = np.flatnonzero(lengths > i)
        tails[: i + 1, longer] = mix(tails[: i + 1, longer], column[longer])
    return heads.T.astype(np.int64), tails.T.astype(np.int64)


class _Finder:
    """Finds, for many keys at once, all the chosen words that have them."""

    def __init__(self, keys: Array, chosen: Array) -> None:
        ids = np.flatnonzero(chosen)
        self._ids = ids[np.argsort(keys[ids], kind="stable")]
        self._keys = keys[self._ids]

    def find(self, keys: Array) -> tuple[Array, Array]:
        """For each match, the place in `keys` and the word's id."""
        order = np.argsort(keys)  # sorted keys are found several times as fast
        starts, ends = (np.searchsorted(self._keys, keys[order], s) for s in ("left", "right"))
        counts = ends - starts
        within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        return np.repeat(order, counts), self._ids[np.repeat(starts, counts) + within]


def _closeness(units: Array, splits: _Splits) -> Array:
    cosines = np.empty(len(splits.words))
    for part in slices(len(cosines), units.shape[1], cells=1 << 17):
        cosines[part] = np.vecdot(units[splits.words[part]], units[splits.parts[part]])
    strangers = min(0.9, float(np.square(units.mean(axis=0)).sum()))
    return np.nan_to_num(cosines - strangers) / (1 - strangers)
