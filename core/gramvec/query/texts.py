"""The vectors of texts: in batches, on every core, and with caches that outlive a call."""

import itertools
import re
from collections.abc import Iterable, Iterator

import numpy as np

from ..kernels.chunks import FULL
from ..kernels.pooling import Scaling
from ..kernels.records import Source
from ..parallel.workers import in_threads
from ..store.matrices import Array, unit
from ..text.query_text import check_text, text_line
from .text_cache import AFTER_TEXTS, BETWEEN_TEXTS, Recipe, TextCache
from .threads import LIMITS, thread_count

BATCH_CHARACTERS = 1 << 17  # fits the CPU's own cache
BATCH_CELLS = 1 << 25  # characters times dimensions: bounds the rows of a batch's unseen tokens
THREAD_CHARACTERS = 1 << 18  # that are worth a thread
ALL_CACHES = 8  # however many threads there are, they share the bytes of this many caches
LEAST_ROOM = 1 << 12  # chunks
MODEST_ROOM = 1 << 14
GROWTH = 4
BYTES_A_CHUNK = 256  # of a cache's limit; half of it is for the rows of unseen tokens

_LENGTH, _WEIGHT, _NOTHING = map(int, (Scaling.LENGTH, Scaling.WEIGHT, Scaling.NOTHING))
_SPACE = re.compile("[ \n\t]")
_FLOAT32 = np.dtype(np.float32)


class Pooler:
    """Embeds by one recipe. A thread takes a cache out of `_idle`, so none is ever shared."""

    def __init__(self, recipe: Recipe, siblings: Iterable["Pooler"] = ()) -> None:
        """`siblings` is a live view of the model's poolers, only one of which keeps big caches."""
        self._recipe, self._siblings = recipe, siblings
        self._dim: int = recipe.kernels.lexicon.vectors.values.shape[1]
        self._batch_characters = min(BATCH_CHARACTERS, BATCH_CELLS // self._dim)
        self._idle: list[TextCache] = []

    def vectors(
        self, texts: list[str], normalize: bool, sources: Array | None
    ) -> tuple[Array, int]:
        """A row for each text, and the number that have zeros, for want of a vector.

        Their terms are counted in `sources`, int64[len(Source)].
        """
        out = np.empty((len(texts), self._dim), _FLOAT32)
        scaling = _LENGTH if normalize else _WEIGHT
        try:
            if len(texts) == 1 and len(texts[0]) < self._batch_characters:
                unanswered, cache = self._pool(str.encode(texts[0]) + AFTER_TEXTS, scaling, out, 0)
                if sources is not None:
                    sources += cache.sources
                self._idle.append(cache)
                return out, unanswered
            return out, self._many(texts, scaling, out, sources)
        except (TypeError, UnicodeEncodeError):
            for text in texts:
                check_text(text)
            raise

    def _many(self, texts: list[str], scaling: int, out: Array, sources: Array | None) -> int:
        sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + len(BETWEEN_TEXTS)
        total = int(sizes.sum())
        threads = 1
        if total >= 2 * THREAD_CHARACTERS:
            threads = min(thread_count(), total // THREAD_CHARACTERS)

        def pool_part(part: slice) -> tuple[int, Array]:
            if sizes[part.start] > self._batch_characters:
                return self._long(texts[part.start], scaling, out[part.start])
            joined = BETWEEN_TEXTS.join(map(str.encode, texts[part])) + AFTER_TEXTS
            unanswered, cache = self._pool(joined, scaling, out[part], total // threads)
            counted = cache.sources.copy()
            self._idle.append(cache)
            return unanswered, counted

        all_unanswered = 0
        for unanswered, counted in in_threads(pool_part, self._batches(sizes), threads):
            all_unanswered += unanswered
            if sources is not None:
                sources += counted
        return all_unanswered

    def _batches(self, sizes: Array) -> Iterator[slice]:
        """A text that is too long for a batch is alone."""
        ends, start = sizes.cumsum(), 0
        while start < len(sizes):
            limit = ends[start] - sizes[start] + self._batch_characters
            stop = max(start + 1, int(ends.searchsorted(limit, "right")))
            yield slice(start, stop)
            start = stop

    def _pool(self, texts: bytes, scaling: int, out: Array, job: int) -> tuple[int, TextCache]:
        """One batch, of a job of so many characters. The caller puts the cache back, once read.

        A cache whose work is cut short by an error is never put back.
        """
        try:
            cache = self._idle.pop()
        except IndexError:
            cache = self._new_cache(job // 8)
        while (unanswered := cache.pool(texts, scaling, out)) == FULL:
            room, too_small = cache.room, cache.is_new
            del cache  # its memory is free before the next one takes any
            cache = self._new_cache(max(GROWTH * room, 2 * job), GROWTH * room * too_small)
        return unanswered, cache

    def _new_cache(self, wanted: int, needed: int = 0) -> TextCache:
        """With room for the `wanted` chunks if the limit allows, and for the `needed` anyway."""
        limit = int(LIMITS.cache_bytes * min(1, ALL_CACHES / thread_count()))
        limit = max(limit, BYTES_A_CHUNK * max(needed, LEAST_ROOM))
        room = 1 << max(min(2 * wanted, limit // BYTES_A_CHUNK), LEAST_ROOM).bit_length() - 1
        unseen = min(room // 2, limit // 2 // (self._dim * _FLOAT32.itemsize))
        if room > MODEST_ROOM:
            for sibling in list(self._siblings):
                if sibling is not self and any(each.room > MODEST_ROOM for each in sibling._idle):
                    sibling._idle.clear()
        return TextCache(self._recipe, room, max(unseen, 4))

    def _long(self, text: str, scaling: int, out: Array) -> tuple[int, Array]:
        """A text that is too long for a batch, from the sums of its pieces."""
        total, weight = np.zeros(self._dim), 0.0
        sources, row = np.zeros(len(Source), np.int64), np.empty((1, self._dim), _FLOAT32)
        for pooler, piece in self._pieces(text):
            cache = pooler._pool(str.encode(piece) + AFTER_TEXTS, _NOTHING, row, len(text))[1]
            total, weight = total + row[0], weight + cache.weight.item()
            sources += cache.sources
            pooler._idle.append(cache)
        out[:] = unit(total) if scaling == _LENGTH else total / (weight or 1)
        return weight <= 0, sources

    def _pieces(self, text: str) -> Iterator[tuple["Pooler", str]]:
        """A piece with no place to cut may hold any number of tokens, so it is tokenised first."""
        tokenizer, size = self._recipe.tokenizer, self._batch_characters
        for piece in _cut(text, size):
            if len(piece) <= size or tokenizer == "whitespace":
                yield self, piece
            else:
                of_tokens = Pooler(self._recipe._replace(tokenizer="whitespace"))
                tokens = text_line(piece, tokenizer).decode()
                yield from zip(itertools.repeat(of_tokens), _cut(tokens, size))


def _cut(text: str, size: int) -> Iterator[str]:
    """Into pieces of at most `size`, unless a chunk is longer. No phrase spans a full stop."""
    start = 0
    while len(text) - start > size:
        limit = start + size
        end = text.rfind(". ", limit - size // 2, limit) + 1
        if not end:
            end = max(text.rfind(space, start + 1, limit) for space in " \n\t")
        if end < 0:
            end = space.start() if (space := _SPACE.search(text, limit)) else len(text)
        yield text[start:end]
        start = end
    yield text[start:]
