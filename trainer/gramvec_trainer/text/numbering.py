"""From text to a vocabulary and a file of word ids, reading the text once, in bounded memory.

Tokenising every token in Python would take as long as training. So a kernel numbers the chunks of
text between white space, and the tokeniser sees each distinct chunk once. When there are too many
distinct chunks, what is known of them goes to disk as a *volume*, and numbering starts again.
"""

import hashlib
import mmap
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from gramvec.errors import BadInput
from gramvec.store.matrices import Array
from gramvec.store.ragged import Ragged
from gramvec.text.tokens import Tokenizer, tokenize

from ..kernels.intern import expand
from ..kernels.lines import BREAK
from ..rare.census import Census, Tally, line_marks
from .interner import Interner

MAX_TOKEN_BYTES = 200
VOLUME_CHUNKS = 1_500_000
VOLUME_BYTES = 1 << 25
MAX_SKETCH = 1 << 28
_STEP = 1 << 20


class NumberedText(NamedTuple):
    """A text is numbered twice: without its rare words for training, and with them.

    `rare` holds the `max_rare` words seen most among those that are not in `words`. In
    `tokens_with_rare`, rare word i has the id ``len(words) + i``, smaller ids are those of `words`,
    and BREAK ends each line. Nothing ties a place in one stream to a place in the other.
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


class _Volume(NamedTuple):
    length: int  # of its part of the stream of chunk ids
    chunk_words: Ragged
    text: Array  # its distinct words, a line each
    keys: Array
    lengths: Array
    counts: Array


def number_words(
    blocks: Iterable[bytes],
    tokenizer: Tokenizer,
    min_count_for: Callable[[int], int],
    scratch: Path,
    known: list[str],
    max_rare: int = 0,
) -> NumberedText:
    """`blocks` end at white space. The `known` words are kept however rare they are here."""
    with (
        tempfile.TemporaryFile(dir=scratch) as stream,
        tempfile.TemporaryFile(dir=scratch) as shelf,
    ):
        distinct = tokens_read = 0
        for volume in _read(blocks, tokenizer, stream):
            pickle.dump(volume, shelf)
            distinct += len(volume.keys)
            tokens_read += int(volume.counts.sum())
        if not distinct:
            raise BadInput("the corpus has no words: it is empty, or only punctuation")
        min_count = min_count_for(tokens_read)

        # Sums of counts by hash are never too low, so only words that pass need counting exactly.
        sketch = np.zeros(min(2 * distinct + 1, MAX_SKETCH), np.uint8)
        for volume in _volumes(shelf):
            cells, places = np.unique(volume.keys % len(sketch), return_inverse=True)
            sketch[cells] = np.minimum(255, sketch[cells] + np.bincount(places, volume.counts))
        candidates, too_long = Interner(), 0
        always = _numbers(candidates, "\n".join(word for word in known if " " not in word).encode())
        sketch[candidates.keys % len(sketch)] = 255
        counts = np.zeros(candidates.size, np.int64)
        for volume in _volumes(shelf):
            too_long += int(volume.counts[volume.lengths > MAX_TOKEN_BYTES].sum())
            chosen, ids = _candidates(volume, sketch, min_count, candidates)
            counts = np.pad(counts, (0, candidates.size - len(counts)))
            counts[ids] += volume.counts[chosen]

        kept = counts >= min_count
        kept[always] = counts[always] > 0
        if not kept.any():
            raise BadInput(f"no word occurs {min_count} times: lower --min-count or add text")
        order = np.argsort(-counts * kept, kind="stable")[: kept.sum()]
        ranks = np.full(len(counts), -1, np.int32)
        ranks[order] = np.arange(len(order))
        vocabulary = Tally.of(line_marks(candidates.text)[order], counts[order])
        rare = _rare_words(shelf, vocabulary, max_rare, scratch)

        def word_ids(volume: _Volume) -> Array:
            chosen, ids = _candidates(volume, sketch, min_count, candidates)
            found = np.full(len(chosen), -1, np.int32)
            found[chosen] = ranks[ids]
            return found

        def ids_with_rare(volume: _Volume) -> Array:
            places = rare.places(line_marks(volume.text))
            return np.where(places >= 0, len(order) + places, word_ids(volume)).astype(np.int32)

        mapping = rare_mapping = _numbered(stream, shelf, word_ids, scratch)
        if len(rare.marks):
            rare_mapping = _numbered(stream, shelf, ids_with_rare, scratch)
    words = str(candidates.text.data, "utf-8").split("\n")
    words = [words[i] for i in order.tolist()]
    return NumberedText(words, counts[order], mapping, too_long, rare, rare_mapping, tokens_read)


def _rare_words(shelf: IO[bytes], vocabulary: Tally, most: int, scratch: Path) -> Tally:
    with tempfile.TemporaryFile(dir=scratch) as file:
        census = Census(file)
        for volume in _volumes(shelf) if most else ():
            marks = line_marks(volume.text)
            is_rare = (vocabulary.places(marks) < 0) & (volume.lengths <= MAX_TOKEN_BYTES)
            census.add(marks[is_rare], volume.counts[is_rare])
        return census.most_seen(most)


def _numbered(
    stream: IO[bytes], shelf: IO[bytes], ids_of: Callable[[_Volume], Array], scratch: Path
) -> mmap.mmap:
    """The text as ids. `ids_of` gives one to each word of a volume, or -1 to leave it out."""
    with tempfile.TemporaryFile(dir=scratch) as file:
        stream.seek(0)
        in_line = 0
        for volume in _volumes(shelf):
            ids = ids_of(volume)[volume.chunk_words.items]
            chunk_words = Ragged(ids, volume.chunk_words.starts).known()
            in_line = _rewrite(stream, volume.length, chunk_words, in_line, file)
        file.write(np.full(int(in_line > 0), BREAK, np.int32).data)
        file.flush()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _numbers(interner: Interner, text: bytes | Array) -> Array:
    ids = interner.add(text)
    return ids[ids != BREAK]  # type: ignore[no-any-return]


def _read(blocks: Iterable[bytes], tokenizer: Tokenizer, stream: IO[bytes]) -> Iterator[_Volume]:
    chunks, counts, length = Interner(), np.zeros(1, np.int64), 0
    for block in blocks:
        ids = chunks.add(block)
        stream.write(ids.data)
        length += len(ids)
        if len(counts) <= chunks.size:
            counts = np.pad(counts[:-1], (0, 2 * chunks.size + 2 - len(counts)))
        np.add.at(counts, ids, 1)  # BREAK lands in a spare last place
        if chunks.size > VOLUME_CHUNKS or len(chunks.text) > VOLUME_BYTES:
            yield _tokenise(chunks, counts, length, tokenizer)
            chunks, counts, length = Interner(), np.zeros(1, np.int64), 0
    yield _tokenise(chunks, counts, length, tokenizer)


def _tokenise(chunks: Interner, counts: Array, length: int, tokenizer: Tokenizer) -> _Volume:
    words, parts, text, start = Interner(), [np.empty(0, np.int32)], chunks.text.tobytes(), 0
    while start < len(text):
        end = text.find(b"\n", min(start + _STEP, len(text) - 1)) + 1
        parts.append(words.add(tokenize(text[start:end].decode(), tokenizer).encode()))
        start = end
    ids = np.concatenate(parts)
    chunk_words = Ragged(ids, np.concatenate([[0], np.flatnonzero(ids == BREAK) + 1])).known()
    word_counts = np.bincount(chunk_words.items, counts[chunk_words.owners()], words.size)
    return _Volume(
        length, chunk_words, words.text, words.keys, words.lengths, word_counts.astype(np.int64)
    )


def _volumes(shelf: IO[bytes]) -> Iterator[_Volume]:
    end = shelf.seek(0, 2)
    shelf.seek(0)
    while shelf.tell() < end:
        yield pickle.load(shelf)


def _candidates(
    volume: _Volume, sketch: Array, min_count: int, candidates: Interner
) -> tuple[Array, Array]:
    """Which of a volume's words may be frequent enough, and their numbers in `candidates`."""
    chosen = sketch[volume.keys % len(sketch)] >= min(min_count, 255)
    chosen &= volume.lengths <= MAX_TOKEN_BYTES
    return chosen, _numbers(candidates, volume.text[np.repeat(chosen, volume.lengths + 1)])


def _rewrite(stream: IO[bytes], length: int, words: Ragged, in_line: int, file: IO[bytes]) -> int:
    out = np.empty(2 * (_STEP + int(words.lengths.max(initial=0))) + 2, np.int32)
    for start in range(0, length, _STEP):
        chunks = np.frombuffer(stream.read(4 * min(_STEP, length - start)), np.int32)
        while len(chunks):
            done = expand(chunks, words.items, words.starts, in_line, out)
            file.write(out[: done.tokens_written].data)
            chunks, in_line = chunks[done.chunks_read :], done.in_line
    return in_line
