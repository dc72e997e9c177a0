"""The counts behind /metrics.

Each worker counts in its own row of shared memory, so a request takes no lock, and a replacement
goes on from a dead worker's counts. Labels come from the routes, the models' names and fixed lists,
never from a request.
"""

import bisect
import ctypes
import multiprocessing
from collections.abc import Iterable
from typing import Literal, get_args

import numpy as np

from gramvec import Lookup, Model
from gramvec.query.results import SOURCES
from gramvec.store.container import FINGERPRINT_DIGITS
from gramvec.store.matrices import Array

Outcome = Literal["matched", "unmatched", "corrected", "unchanged", "placeholder"]

OTHER = "other"
STATUSES = (200, 400, 401, 404, 405, 408, 412, 413, 422, 500, 503, OTHER)
BOUNDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0)

# A worker's cells for one model: words by source, texts by outcome, reloads, and whether the file
# is refused; then for each route its statuses, its latency buckets and its seconds.
SOURCE = {source: i for i, source in enumerate(SOURCES)}
OUTCOME = {outcome: i for i, outcome in enumerate(get_args(Outcome), len(SOURCE))}
_COUNTS = len(SOURCE) + len(OUTCOME)
FAILED, SWITCHED, STALE, _ROUTES = range(_COUNTS, _COUNTS + 4)
_STATUS = {status: i for i, status in enumerate(STATUSES)}
BUCKETS = len(STATUSES)
SECONDS = BUCKETS + len(BOUNDS) + 1
_MOST_ROUTES = 64  # the supervisor makes the rows without importing the routes
_CELLS = _ROUTES + _MOST_ROUTES * (SECONDS + 1)


class Scoreboard:
    """The workers' rows. The memory has no name, so nothing that cleans folders can take it."""

    def __init__(self, workers: int, names: Iterable[str]) -> None:
        self.names = tuple(names)
        self._shape = (workers, len(self.names))
        places = workers * len(self.names)
        self._cells = multiprocessing.RawArray(ctypes.c_double, places * _CELLS)
        self._fingerprints = multiprocessing.RawArray(ctypes.c_char, places * FINGERPRINT_DIGITS)

    @property
    def cells(self) -> Array:
        """float64[workers, models, cells]"""
        return np.frombuffer(memoryview(self._cells), np.float64).reshape(*self._shape, _CELLS)

    @property
    def fingerprints(self) -> Array:
        """bytes[workers, models]: what each worker serves. Empty while it has no process."""
        kind = f"S{FINGERPRINT_DIGITS}"
        return np.frombuffer(memoryview(self._fingerprints), kind).reshape(self._shape)

    def vacate(self, row: int) -> None:
        self.fingerprints[row] = b""


class Metrics:
    """One worker's counts for one model."""

    def __init__(self, scoreboard: Scoreboard, row: int, name: str, routes: Iterable[str]) -> None:
        self.scoreboard = scoreboard
        self.routes = {  # the first cell of each
            route: _ROUTES + i * (SECONDS + 1) for i, route in enumerate(sorted({*routes, OTHER}))
        }
        assert len(self.routes) <= _MOST_ROUTES
        self._place = (row, scoreboard.names.index(name))
        self._cells: memoryview[float] = scoreboard.cells[self._place].data  # faster than NumPy

    def request(self, route: str, status: int, seconds: float) -> None:
        cells, first = self._cells, self.routes[route]
        cells[first + _STATUS.get(status, BUCKETS - 1)] += 1
        cells[first + BUCKETS + bisect.bisect_left(BOUNDS, seconds)] += 1
        cells[first + SECONDS] += seconds

    def word(self, lookup: Lookup | None) -> None:
        if lookup:
            self._cells[SOURCE[lookup.source]] += 1

    def no_vector(self) -> None:
        self._cells[SOURCE["none"]] += 1

    def words(self, by_source: Iterable[int]) -> None:
        for i, count in enumerate(by_source):
            self._cells[i] += count

    def texts(self, outcome: Outcome, count: int = 1) -> None:
        self._cells[OUTCOME[outcome]] += count

    def reloaded(self, ok: bool) -> None:
        self._cells[SWITCHED if ok else FAILED] += 1
        self._cells[STALE] = not ok

    def serving(self, model: Model) -> None:
        self._cells[STALE] = 0
        self.scoreboard.fingerprints[self._place] = model.fingerprint.encode()
