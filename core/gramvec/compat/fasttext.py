"""fastText's .bin: a magic number and version, arguments, a dictionary, and two matrices.

The oldest files have no magic number or version, and nothing to do with quantisation.
"""

import struct
from typing import BinaryIO, NamedTuple

import numpy as np

from ..store.arrays import UTF_8, NgramRule, Ngrams
from ..store.matrices import Array, slices
from ..store.metadata import MAX_NGRAM, Metadata
from ..store.ragged import Ragged
from ..store.rows import float_rows
from ..writing import hashing
from ..writing.draft import Draft, members
from .foreign import MAX_WORD_BYTES, Foreign, Job

MAGIC = struct.pack("<i", 793712314)
METHODS = {1: "cbow", 2: "skipgram", 3: "supervised"}
NEGATIVE_SAMPLING = 2

_ARGUMENTS, _SIZES = struct.Struct("<12id"), struct.Struct("<3iq")
_ENTRY, _SHAPE = struct.Struct("<qb"), struct.Struct("<2q")
_FLORET_EXTRA = 8  # bytes more of arguments


class Arguments(NamedTuple):
    dim: int
    window: int
    epochs: int
    min_count: int
    negatives: int
    word_ngrams: int
    loss: int
    method: int
    buckets: int
    minn: int
    maxn: int
    lr_update_rate: int
    sample: float


def _has_dictionary(head: bytes, at: int) -> bool:
    if len(head) < at + _SIZES.size:
        return False
    entries, words, labels, _ = _SIZES.unpack_from(head, at)
    return bool(words > 0 and labels >= 0 and entries == words + labels)


def matches(head: bytes) -> bool:
    if head.startswith(MAGIC):
        return True
    headerless = _has_dictionary(head, _ARGUMENTS.size)
    return headerless and Arguments(*_ARGUMENTS.unpack_from(head)).method in METHODS


class _Reader:
    def __init__(self, job: Job) -> None:
        self.job, self.at = job, 0

    def skip(self, size: int) -> int:
        if not 0 <= size <= len(self.job.data) - self.at:
            raise self.job.refuse("this fastText file is truncated, or claims more than it holds")
        self.at += size
        return self.at - size

    def take(self, layout: struct.Struct) -> tuple[int, ...]:
        return layout.unpack_from(self.job.data, self.skip(layout.size))

    def word(self) -> bytes:
        end = self.job.data.find(b"\0", self.at, self.at + MAX_WORD_BYTES)
        return self.job.data[self.skip(end + 1 - self.at if end >= 0 else -1) : end]

    def matrix(self, dim: int) -> Array:
        rows, columns = self.take(_SHAPE)
        if columns != dim:
            raise self.job.refuse("this fastText file is damaged: a matrix has the wrong width")
        start = self.skip(4 * rows * dim)
        return np.frombuffer(self.job.data, "<f4", rows * dim, start).reshape(rows, dim)


def read(job: Job) -> Foreign:
    file, head = _Reader(job), job.data[:128]
    version = file.take(struct.Struct("<2i"))[1] if head.startswith(MAGIC) else 0
    if version > 12:
        raise job.refuse(f"it has fastText's format version {version}, and 12 is the last known")
    args = Arguments(*file.take(_ARGUMENTS))
    if not _has_dictionary(head, file.at):
        if _has_dictionary(head, file.at + _FLORET_EXTRA):
            raise job.refuse("it is a floret model, which hashes in another way. Import its .vec")
        raise job.refuse("this fastText file is truncated or damaged: it has no dictionary")
    entries, size, _, _ = file.take(_SIZES)
    job.check_size(entries, args.dim)
    pruned = file.take(struct.Struct("<q"))[0] if version else -1
    words, counts = [], []
    for _ in range(entries):
        words.append(file.word())
        counts.append(file.take(_ENTRY)[0])
    if pruned >= 0 or (version and job.data[file.skip(1)]):
        raise job.refuse(
            "it is a quantised fastText model (.ftz). Import the .bin that it came from"
        )
    inputs = file.matrix(args.dim)
    file.skip(version > 0)
    outputs = file.matrix(args.dim)
    if len(inputs) != size + args.buckets or args.buckets < 0 or args.method not in METHODS:
        raise job.refuse("this fastText file is damaged: its parts do not agree")

    supervised = METHODS[args.method] == "supervised"
    subwords = (
        args.buckets and max(1, args.minn) <= args.maxn and not (supervised and version == 11)
    )
    if subwords and args.maxn > MAX_NGRAM:
        raise job.refuse(f"its n-grams have up to {args.maxn} characters; the limit is {MAX_NGRAM}")
    rule = (
        NgramRule(max(1, args.minn), args.maxn, args.buckets, True)
        if subwords
        else NgramRule(0, 0, 0, True)
    )
    rows = inputs[size : size + rule.buckets]
    ngrams = Ngrams(hashing.ngram_table(None), float_rows(rows), rule)
    with job.reporter.task("Composing", size) as advance, np.errstate(all="ignore"):
        for part in slices(size, max(args.dim, 100)):
            found = members(words[part], ngrams)
            sums = hashing.sums(ngrams.rows, found) + inputs[part]
            job.spill.write((sums / (found.lengths[:, None] + 1).astype(np.float32)).data)
            advance(part.stop)
    origin = {"imported": "fasttext", "method": METHODS[args.method]}
    resumable = not supervised and args.loss == NEGATIVE_SAMPLING and len(outputs) == size
    return Foreign(
        Metadata(
            "whitespace", rule.minn, rule.maxn, rule.buckets, pooling="fasttext", origin=origin
        ),
        words[:size],
        job.spilt(args.dim),
        np.clip(counts[:size], 1, 1 << 48),
        rows,
        outputs if resumable else None,
    )


def write(file: BinaryIO, draft: Draft) -> None:
    """Version 12. The draft must have buckets, or no n-grams."""
    about, (size, dim) = draft.metadata, draft.vectors.shape
    words = [word.encode(about.encoding, "backslashreplace") for word in draft.words]
    ngrams = draft.ngrams()._replace(
        rule=about.rule._replace(charset=UTF_8)
    )  # hash them as written
    method = 1 if about.origin.get("method") == "cbow" else 2
    rule = (about.buckets, about.minn, about.maxn) if about.buckets else (0, 0, 0)
    arguments = Arguments(dim, 5, 5, 1, 5, 1, NEGATIVE_SAMPLING, method, *rule, 100, 1e-4)
    file.write(MAGIC + struct.pack("<i", 12) + _ARGUMENTS.pack(*arguments))
    file.write(_SIZES.pack(size, size, 0, about.tokens) + struct.pack("<q", -1))
    for word, count in zip(words, draft.counts.tolist(), strict=True):
        file.write(word + b"\0" + _ENTRY.pack(count, 0))

    file.write(b"\0" + _SHAPE.pack(size + about.buckets, dim))
    for part in slices(size, dim):  # a word's own row is what its n-grams leave of its vector
        found = members(words[part], ngrams)
        total = draft.vectors[part] * (found.lengths[:, None] + 1.0)
        file.write((total - hashing.sums(ngrams.rows, found)).astype("<f4").data)
    for part in slices(about.buckets, dim):
        rows = hashing.key_rows(np.arange(part.start, part.stop), ngrams)
        file.write(hashing.sums(ngrams.rows, Ragged(rows, np.arange(len(rows) + 1))).data)

    file.write(b"\0" + _SHAPE.pack(size, dim))
    contexts = np.broadcast_to(0, (size, dim)) if draft.contexts is None else draft.contexts
    for part in slices(size, dim):
        file.write(np.ascontiguousarray(contexts[part], "<f4").data)
