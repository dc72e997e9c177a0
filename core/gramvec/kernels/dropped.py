"""Finding a word among those that `shrink` cut from the vocabulary."""

from ..store.arrays import COUNT_BITS, Lexicon
from ..store.matrices import Array
from .jit import inline
from .keys import word_key


@inline
def times_dropped(lexicon: Lexicon, word: Array) -> int:
    """About how often the training text had the word, or 0."""
    key, low, high = word_key(word) >> COUNT_BITS, 0, len(lexicon.dropped)
    while low < high:
        middle = (low + high) >> 1
        item: int = lexicon.dropped[middle]
        if item >> COUNT_BITS == key:
            return 1 << (item & (1 << COUNT_BITS) - 1)
        low, high = (middle + 1, high) if item >> COUNT_BITS < key else (low, middle)
    return 0
