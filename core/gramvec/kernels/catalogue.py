"""Reading items as they were given."""

from ..store.arrays import Words
from ..store.items import Catalogue
from ..store.matrices import Array
from .jit import inline, kernel
from .keys import find_word
from .simd import prefetch, span

_OPENING, _COMMA, _CLOSING = b"[,]"


@kernel
def place_of(words: Words, word: bytes) -> int:
    """Of an id or a label, or -1."""
    return find_word(words, span(word, 0, len(word)))


@inline
def _extent(catalogue: Catalogue, place: int) -> tuple[int, int]:
    """Of an item's record. It is empty for a place of -1."""
    if not 0 <= place < len(catalogue.offsets) - 1:
        return 0, 0
    end = max(0, min(catalogue.offsets[place + 1], len(catalogue.records)))
    return max(0, min(catalogue.offsets[place], end)), end


@inline
def records_room(catalogue: Catalogue, places: Array) -> int:
    room = 2
    for place in places.flat:
        start, end = _extent(catalogue, place)
        prefetch(catalogue.records, start)
        room += end - start + 1
    return room


@kernel
def copy_records(catalogue: Catalogue, places: Array, out: Array) -> int:
    """Write the records of a matrix of places as one JSON list, and count its bytes."""
    size = 0
    for place in places.flat:
        start, end = _extent(catalogue, place)
        if start < end and size + end - start + 1 < len(out):
            record, copy = span(catalogue.records, start, end), out[size + 1 :]
            for i in range(len(record)):
                copy[i] = record[i]
            out[size], size = _COMMA, size + len(record) + 1
    size = max(size, 1)
    out[0], out[size] = _OPENING, _CLOSING
    return size + 1
