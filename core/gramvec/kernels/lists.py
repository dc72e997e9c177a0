"""Adding up weighted lists, and keeping the best of the sums."""

from typing import Any

import numpy as np

from ..store.items import Lists
from ..store.matrices import Array
from .jit import inline
from .simd import at, prefetch

BISECTIONS = 10


@inline
def bounds(lists: Lists, i: int) -> tuple[np.uint64, np.uint64]:
    """Where a list starts and ends. Numba indexes faster by unsigned numbers."""
    end = min(at(lists.starts, i + 1), len(lists.members))
    return np.uint64(at(lists.starts, i)), np.uint64(end)


@inline
def fetch_list(lists: Lists, i: int) -> None:
    start = at(lists.starts, i)
    for ahead in (0, 15):
        prefetch(lists.members, start + ahead)
        prefetch(lists.weights, start + ahead)


@inline
def note(member: int, amount: float, sums: Array, touched: Array, count: int) -> int:
    """Add to a member's sum, and list it in `touched` if the sum was zero. Returns their count.

    Both arrays end in a spare place, where a damaged file's numbers lead.
    """
    place = min(np.uint64(member), np.uint64(len(sums) - 1))
    before = sums[place]
    sums[place] = before + np.float32(amount)
    touched[np.uint64(count)] = place
    return min(count + (before == 0), len(touched) - 1)


@inline
def add_list(lists: Lists, i: int, amount: float, sums: Array) -> None:
    """``sums[member] += amount * weight``. The last place of `sums` is spare."""
    members, weights, spare = lists.members, lists.weights, np.uint64(len(sums) - 1)
    start, end = bounds(lists, i)
    for j in range(start, end):
        sums[min(np.uint64(members[j]), spare)] += np.float32(amount) * weights[j]


@inline
def list_dot(lists: Lists, i: int, values: Array) -> np.float32:
    """``Σ values[member] * weight``. The last place of `values` is spare."""
    members, weights, spare = lists.members, lists.weights, np.uint64(len(values) - 1)
    total = np.float32(0)
    start, end = bounds(lists, i)
    for j in range(start, end):
        total += values[min(np.uint64(members[j]), spare)] * weights[j]
    return total


@inline
def cut_off(values: Array, costs: Array, budget: float, low: float, high: Any) -> np.float32:
    """Nearly the highest cut, from `low` to `high`, above which the values cost the whole budget.

    Both arrays are float32. Bisection takes no branch, and so beats sorting.
    """
    below, above = np.float32(low), np.float32(high)
    for _ in range(BISECTIONS):
        middle, cost = (below + above) / np.float32(2), np.float32(0)
        for i in range(len(values)):
            cost += costs[i] * np.float32(values[i] >= middle)
        below, above = (middle, above) if cost >= budget else (below, middle)
    return below
