"""From a corpus to a vocabulary and a file of word ids, on every core and in bounded memory.

The text is read once. Its pieces are counted side by side, and wait on disk as volumes while their
counts are merged. Then each is rewritten with the vocabulary's ids. No step depends on how many
threads there are.
"""

import functools
import hashlib
import mmap
import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gramvec.errors import BadInput
from gramvec.files.progress import Reporter
from gramvec.parallel.cpus import cpu_count
from gramvec.parallel.workers import Workers
from gramvec.query.tokenizing import Memo
from gramvec.store.matrices import Array
from gramvec.text.tokens import Tokenizer

from .cluster import count_on_cluster
from .phrases import PAUSE, Phrases, Reader, find_phrases
from .pieces import Block, Piece
from .shelf import ScratchFile, Shelf, Shelved
from .vocabulary import Counted, Tally, Vocabulary, merge
from .volumes import Volume, count_piece, encode

_HELD_PIECES = 10_000  # counted while an earlier one is still being read; they wait on disk


class NumberedText(NamedTuple):
    """A text is numbered twice: without its rare words for training, and with them.

    `rare` holds the `max_rare` words seen most among those that are not in `words`. In
    `tokens_with_rare`, rare word i has the id ``len(words) + i``, smaller ids are those of `words`,
    and BREAK ends each line. Nothing ties a place in one stream to a place in the other.

    A phrase's id stands among those of its words in `tokens`, and is not in `tokens_with_rare`.
    """

    words: list[str]  # most frequent first
    counts: Array  # int64[V]
    mapping: mmap.mmap  # of a file without a name
    too_long: int  # tokens that were dropped for their length
    rare: Tally
    rare_mapping: mmap.mmap  # `mapping` itself, when there are no rare words
    tokens_read: int  # with those that were left out

    @property
    def tokens(self) -> Array:
        """Word ids, with BREAK after each line."""
        return np.frombuffer(self.mapping, np.int32)

    @property
    def tokens_with_rare(self) -> Array:
        return np.frombuffer(self.rare_mapping, np.int32)

    def digest(self) -> str:
        digest = hashlib.sha256("\n".join(self.words).encode())
        digest.update(self.mapping)
        return digest.hexdigest()

    def release(self) -> None:
        """Stop counting the tokens in this process's memory."""
        if hasattr(mmap, "MADV_DONTNEED"):
            self.mapping.madvise(mmap.MADV_DONTNEED)
            self.rare_mapping.madvise(mmap.MADV_DONTNEED)


class StoredVolume(NamedTuple):
    """A volume on a shelf."""

    counted: Counted
    tokens: Shelved
    distinct: int
    too_long: int
    pause: int

    @classmethod
    def of(cls, volume: Volume, shelf: Shelf) -> "StoredVolume":
        counted, tokens = Counted.of(volume, shelf), shelf.put(volume.tokens)
        return cls(counted, tokens, volume.distinct, volume.too_long, volume.pause)

    def read(self, vocabulary: Vocabulary) -> tuple[Array, Array]:
        """Its tokens, and the id of each of its words: -1 for one that is left out, or PAUSE."""
        ids = vocabulary.ids.of_volume(self.counted.entries.read(), self.distinct)
        if self.pause >= 0:
            ids[self.pause] = PAUSE
        return self.tokens.read(), ids


def number_words(
    pieces: Iterable[Piece | bytes],
    tokenizer: Tokenizer,
    min_count_for: Callable[[int], int],
    scratch: Path,
    known: list[str],
    max_rare: int = 0,
    *,
    threads: int = 1,
    phrases: bool = False,
    reporter: Reporter | None = None,
    ray: str | None = None,
) -> NumberedText:
    """`min_count_for` is given the number of tokens read. The `known` words and phrases are kept
    however rare they are here. With `phrases`, new ones are looked for. `ray` is the address of
    a cluster to count on."""
    pauses = phrases or any(" " in word for word in known)
    memo: Memo = {}
    with Shelf(scratch) as shelf, Workers(min(threads, cpu_count())) as workers:

        def count(piece: Piece | bytes) -> list[StoredVolume]:
            stored, piece = [], Block(piece) if isinstance(piece, bytes) else piece
            for volume in count_piece(piece, tokenizer, pauses, memo):
                stored.append(StoredVolume.of(volume, shelf))
                if workers.stopping:
                    break
            return stored

        def counted() -> Iterator[list[StoredVolume]]:
            if ray is None:
                yield from workers.map(count, pieces, _HELD_PIECES)
                return
            for volume in count_on_cluster(ray, pieces, tokenizer, pauses):
                yield [StoredVolume.of(volume, shelf)]

        volumes, tokens = list[StoredVolume](), 0
        with (reporter or Reporter(quiet=True)).task("Reading") as advance:
            for stored in counted():
                volumes += stored
                tokens += sum(volume.counted.tokens for volume in stored)
                advance(tokens, f"{tokens / 1e6:,.0f}M tokens")
        memo.clear()
        return _number_volumes(volumes, min_count_for, scratch, known, max_rare, workers, phrases)


def _number_volumes(
    volumes: list[StoredVolume],
    min_count_for: Callable[[int], int],
    scratch: Path,
    known: list[str],
    max_rare: int,
    workers: Workers,
    phrases: bool,
) -> NumberedText:
    """The rest of `number_words`, given the volumes of all pieces in order."""
    tokens_read = sum(volume.counted.tokens for volume in volumes)
    if not tokens_read:
        raise BadInput("the corpus has no words: it is empty, or only punctuation")
    min_count = min_count_for(tokens_read)
    vocabulary = merge([volume.counted for volume in volumes], min_count, known, max_rare, workers)
    if not vocabulary.words:
        raise BadInput(f"no word occurs {min_count} times: lower --min-count or add text")

    found = None
    if phrases or any(" " in word for word in known):
        readers: list[Reader] = [functools.partial(volume.read, vocabulary) for volume in volumes]
        found = find_phrases(readers, vocabulary, known, min_count if phrases else None, workers)
    words, counts = (found.words, found.counts) if found else (vocabulary.words, vocabulary.counts)
    mapping, rare_mapping = _write(volumes, vocabulary, found, scratch, workers)
    too_long = sum(volume.too_long for volume in volumes)
    return NumberedText(
        words, counts, mapping, too_long, vocabulary.rare, rare_mapping, tokens_read
    )


def _write(
    volumes: list[StoredVolume],
    vocabulary: Vocabulary,
    phrases: Phrases | None,
    scratch: Path,
    workers: Workers,
) -> tuple[mmap.mmap, mmap.mmap]:
    """The text without its rare words, and with them."""
    has_rare = len(vocabulary.rare.marks) > 0

    def encoded(volume: StoredVolume) -> tuple[Array, Array]:
        tokens, ids = volume.read(vocabulary)
        if phrases:
            for_training, ids = phrases.encode(tokens, ids), phrases.final_ids(ids)
        else:
            for_training = encode(tokens, ids, len(vocabulary.words))
        return for_training, encode(tokens, ids) if has_rare else tokens[:0]

    with closing(ScratchFile(scratch)) as file, closing(ScratchFile(scratch)) as other:
        writes = (
            functools.partial(target.write, array, target.reserve(array))
            for arrays in workers.map(encoded, volumes)
            for target, array in zip((file, other), arrays, strict=True)
        )
        for _ in workers.map(operator.call, writes):
            pass
        mapping = file.mapped()
        return mapping, other.mapped() if has_rare else mapping
