"""The distinct strings of a text, each with a number."""

from typing import NamedTuple

import numpy as np

from gramvec.kernels.chunks import PADDING
from gramvec.store.matrices import Array, frozen

from ..kernels.intern import Strings, intern
from ..kernels.key_table import KeyTable

USUAL_BYTES = 20  # of text for each distinct string


class Numbered(NamedTuple):
    """Strings are numbered in the order in which they first come."""

    ids: Array  # int32: the number of each string between white space, and BREAK for a line feed
    text: Array  # uint8: the distinct strings, a line each
    offsets: Array  # uint32: where each starts in `text`, and its end
    counts: Array  # int32


def number_strings(text: bytes, room: int = 0) -> Numbered:
    """`room` is a guess at how many distinct strings there are."""
    padded = frozen(np.concatenate([np.frombuffer(part, np.uint8) for part in (text, PADDING)]))
    room = room or len(text) // USUAL_BYTES
    ids, kept = np.empty(len(padded), np.int32), np.empty(len(padded), np.uint8)
    while True:
        table = KeyTable.with_room(room)
        room = len(table.keys)
        counts, offsets = np.empty(room, np.int32), np.empty(room + 1, np.uint32)
        offsets[0] = 0
        distinct, length = intern(padded, Strings(table, counts, offsets, kept), ids)
        if distinct >= 0:
            offsets = offsets[: distinct + 1]
            return Numbered(ids[:length], kept[: offsets[-1]], offsets, counts[:distinct])
        room *= 4
