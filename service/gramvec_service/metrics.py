"""Prometheus metrics, summed over workers.

Each worker counts in its own row of shared memory, so a request takes no lock, and a replacement
goes on from a dead worker's counts. Labels come from the routes and from fixed lists, never from a
request.
"""

import bisect
import collections
import ctypes
import multiprocessing
from collections.abc import Iterable, Iterator

import numpy as np
import prometheus_client
from prometheus_client import core

from gramvec import Lookup, Model
from gramvec.query.results import SOURCES
from gramvec.store.container import FINGERPRINT_DIGITS

OTHER = "other"
STATUSES = (200, 400, 401, 404, 405, 408, 412, 413, 422, 500, 503, OTHER)
BOUNDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 5.0)

# The cells: words by source, reloads, whether the file is refused; then for each route its
# statuses, its latency buckets and its seconds.
_SOURCE = {source: i for i, source in enumerate(SOURCES)}
_FAILED, _SWITCHED, _STALE, _ROUTES = range(len(SOURCES), len(SOURCES) + 4)
_STATUS = {status: i for i, status in enumerate(STATUSES)}
_BUCKETS = len(STATUSES)
_SECONDS = _BUCKETS + len(BOUNDS) + 1
_MOST_ROUTES = 64  # the supervisor makes the rows without importing the routes
_CELLS = _ROUTES + _MOST_ROUTES * (_SECONDS + 1)


class Scoreboard:
    """The workers' rows. The memory has no name, so nothing that cleans folders can take it."""

    def __init__(self, workers: int) -> None:
        self.cells = multiprocessing.RawArray(ctypes.c_double, workers * _CELLS)
        self.fingerprints = [
            multiprocessing.RawArray(ctypes.c_char, FINGERPRINT_DIGITS) for _ in range(workers)
        ]

    def vacate(self, row: int) -> None:
        self.fingerprints[row].value = b""


class Metrics:
    def __init__(self, scoreboard: Scoreboard, row: int, routes: Iterable[str]) -> None:
        self._routes = {
            route: _ROUTES + i * (_SECONDS + 1) for i, route in enumerate(sorted({*routes, OTHER}))
        }
        assert len(self._routes) <= _MOST_ROUTES
        self._scoreboard, self._row = scoreboard, row
        self._all_cells = np.ctypeslib.as_array(scoreboard.cells).reshape(-1, _CELLS)
        self._cells: memoryview[float] = memoryview(scoreboard.cells).cast("B").cast("d")
        self._cells = self._cells[row * _CELLS : (row + 1) * _CELLS]

    def request(self, route: str, status: int, seconds: float) -> None:
        cells, first = self._cells, self._routes[route]
        cells[first + _STATUS.get(status, _BUCKETS - 1)] += 1
        cells[first + _BUCKETS + bisect.bisect_left(BOUNDS, seconds)] += 1
        cells[first + _SECONDS] += seconds

    def word(self, lookup: Lookup | None) -> None:
        if lookup:
            self._cells[_SOURCE[lookup.source]] += 1

    def no_vector(self) -> None:
        self._cells[_SOURCE["none"]] += 1

    def words(self, by_source: Iterable[int]) -> None:
        for i, count in enumerate(by_source):
            self._cells[i] += count

    def reloaded(self, ok: bool) -> None:
        self._cells[_SWITCHED if ok else _FAILED] += 1
        self._cells[_STALE] = not ok

    def serving(self, model: Model) -> None:
        self._cells[_STALE] = 0
        self._scoreboard.fingerprints[self._row].value = model.fingerprint.encode()

    def render(self) -> bytes:
        return prometheus_client.generate_latest(self)

    def collect(self) -> Iterator[core.Metric]:
        total = self._all_cells.sum(axis=0)
        requests = core.CounterMetricFamily(
            "gramvec_requests", "Requests.", labels=["route", "status"]
        )
        latency = core.HistogramMetricFamily(
            "gramvec_request_seconds", "Latency.", labels=["route"]
        )
        for route, first in self._routes.items():
            row = total[first : first + _SECONDS + 1]
            for status in np.flatnonzero(row[:_BUCKETS]):
                requests.add_metric([route, str(STATUSES[status])], row[status])
            buckets = zip([*map(str, BOUNDS), "+Inf"], row[_BUCKETS:_SECONDS].cumsum(), strict=True)
            if row.any():
                latency.add_metric([route], list(buckets), row[_SECONDS])
        words = core.CounterMetricFamily("gramvec_words", "Words asked for.", labels=["source"])
        for source, place in _SOURCE.items():
            words.add_metric([source], total[place])
        reloads = core.CounterMetricFamily(
            "gramvec_model_reloads", "By any worker.", labels=["result"]
        )
        reloads.add_metric(["ok"], total[_SWITCHED])
        reloads.add_metric(["failed"], total[_FAILED])
        yield from (requests, latency, words, reloads)

        asked = total[: len(SOURCES)].sum()
        unseen = 1 - total[_SOURCE["vocabulary"]] / asked if asked else 0
        yield core.GaugeMetricFamily("gramvec_unseen_ratio", "Of words since the start.", unseen)
        served = [name.value.decode() for name in self._scoreboard.fingerprints]
        stale = max(row[_STALE] for row, name in zip(self._all_cells, served, strict=True) if name)
        yield core.GaugeMetricFamily("gramvec_model_stale", "1 while the file is refused.", stale)
        models = core.GaugeMetricFamily(
            "gramvec_model_workers", "By model.", labels=["fingerprint"]
        )
        for name, count in collections.Counter(filter(None, served)).items():
            models.add_metric([name], count)
        yield models
