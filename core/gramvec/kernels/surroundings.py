"""Adding up the words around the uses of a word."""

from ..store.matrices import Array
from ..store.rows import Rows
from .jit import inline, kernel
from .rows import add_row, fetch_row

REACH = 30  # places on each side
FADING = 2.0  # a word at distance d weighs 1 / (d + FADING)
_AHEAD = 6  # rows that are fetched before they are needed


@inline
def _add_side(rows: Rows, tokens: Array, place: int, step: int, out: Array) -> None:
    known = len(rows.values)
    for distance in range(1, REACH + 1):
        i = place + step * distance
        if not 0 <= i < len(tokens) or tokens[i] < 0:
            return
        ahead = i + step * _AHEAD
        if 0 <= ahead < len(tokens) and 0 <= tokens[ahead] < known:
            fetch_row(rows, tokens[ahead])
        if tokens[i] < known and tokens[i] != tokens[place]:
            add_row(rows, tokens[i], 1 / (distance + FADING), out)


@kernel
def add_surroundings(rows: Rows, tokens: Array, places: Array, starts: Array, out: Array) -> None:
    """Add to ``out[i]`` the rows of the tokens around ``places[starts[i]:starts[i + 1]]``.

    `tokens` is int32. A negative one ends a line, and one that has no row only takes up a place.
    """
    for i in range(len(out)):
        for j in range(starts[i], starts[i + 1]):
            _add_side(rows, tokens, places[j], -1, out[i])
            _add_side(rows, tokens, places[j], 1, out[i])
