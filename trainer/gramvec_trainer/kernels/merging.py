"""Joining what was learnt on a copy of some rows to the shared rows.

The copies' changes add up, as they would have on one row, in every direction but one. All word
vectors lean the same way, and along that *common direction* a context row finds its place within a
few steps. So every copy makes the same correction there, and their sum would overshoot: that part
of the changes is averaged.
"""

from typing import NamedTuple

from gramvec.kernels.jit import inline, kernel
from gramvec.kernels.simd import prefetch
from gramvec.store.matrices import Array

from .locks import try_lock, unlock
from .row import Row, axpy, difference, dot, fetch, load, store

AHEAD = 4  # rows


class Copy(NamedTuple):
    rows: Array  # row[N]: of the first N shared rows
    taken: Array  # row[N]: the shared rows as they were at the last merge
    direction: Array  # row[1]: the common direction, of any length
    copies: int  # that are in use at once, this one included


@inline
def share_of(change: Row, direction: Row, copies: int) -> Row:
    """What a copy's change adds to the shared row."""
    along = dot(change, direction) / (dot(direction, direction) + 1e-30)
    return axpy(-along * (1 - 1 / copies), direction, change)


@kernel
def merge(shared: Array, copy: Copy, count: int, locks: Array) -> None:
    """Add a copy's changes to the first `count` rows of `shared`, and copy those afresh.

    A row whose lock another thread holds is left for the next time.
    """
    for i in range(count):
        fetch(shared, i + AHEAD)
        prefetch(locks, i + AHEAD)
        if try_lock(locks, i):
            change = difference(load(copy.rows, i), load(copy.taken, i))
            row = axpy(1.0, share_of(change, load(copy.direction, 0), copy.copies), load(shared, i))
            store(shared, i, row)
            store(copy.rows, i, row)
            store(copy.taken, i, row)
            unlock(locks, i)
