"""The workers' counts, summed, in Prometheus's format."""

import collections
from collections.abc import Iterator
from typing import Any

import numpy as np
import prometheus_client
from prometheus_client import core

from gramvec.store.matrices import Array

from . import metrics
from .metrics import BUCKETS, SECONDS, SOURCE
from .model_names import is_one_unnamed


class Exposition:
    def __init__(self, counts: metrics.Metrics) -> None:
        board = counts.scoreboard
        self._routes = counts.routes
        self._cells, self._fingerprints = board.cells, board.fingerprints
        self._totals: Array = self._cells.sum(axis=0)  # [models, cells]
        self._labelled = not is_one_unnamed(board.names)
        self._models = [[name] if self._labelled else [] for name in board.names]  # label values

    def render(self) -> bytes:
        return prometheus_client.generate_latest(self)

    def collect(self) -> Iterator[core.Metric]:
        yield from self._requests()
        yield from self._words()
        yield from self._swaps()

    def _family(self, kind: Any, name: str, about: str, *labels: str) -> Any:
        """Its labels end with the model's name, unless there is just an unnamed one."""
        all_labels = [*labels, "model"] if self._labelled else labels
        return kind(f"gramvec_{name}", about, labels=all_labels)

    def _requests(self) -> Iterator[core.Metric]:
        counts = self._family(core.CounterMetricFamily, "requests", "Requests.", "route", "status")
        latency = self._family(core.HistogramMetricFamily, "request_seconds", "Latency.", "route")
        bounds = [*map(str, metrics.BOUNDS), "+Inf"]
        for model, total in zip(self._models, self._totals, strict=True):
            for route, first in self._routes.items():
                row = total[first : first + SECONDS + 1]
                for status in np.flatnonzero(row[:BUCKETS]):
                    counts.add_metric([route, str(metrics.STATUSES[status]), *model], row[status])
                if row.any():
                    buckets = zip(bounds, row[BUCKETS:SECONDS].cumsum(), strict=True)
                    latency.add_metric([route, *model], list(buckets), row[SECONDS])
        yield from (counts, latency)

    def _words(self) -> Iterator[core.Metric]:
        words = self._family(core.CounterMetricFamily, "words", "Words asked for.", "source")
        unseen = self._family(core.GaugeMetricFamily, "unseen_ratio", "Of words since the start.")
        texts = self._family(core.CounterMetricFamily, "texts", "What became of texts.", "outcome")
        for model, total in zip(self._models, self._totals, strict=True):
            for source, place in SOURCE.items():
                words.add_metric([source, *model], total[place])
            asked = total[: len(SOURCE)].sum()
            unseen.add_metric(model, 1 - total[SOURCE["vocabulary"]] / asked if asked else 0)
            for outcome, place in metrics.OUTCOME.items():
                texts.add_metric([outcome, *model], total[place])
        yield from (words, unseen, texts)

    def _swaps(self) -> Iterator[core.Metric]:
        reloads = self._family(
            core.CounterMetricFamily, "model_reloads", "By any worker.", "result"
        )
        stale = self._family(core.GaugeMetricFamily, "model_stale", "1 while the file is refused.")
        workers = self._family(core.GaugeMetricFamily, "model_workers", "By model.", "fingerprint")
        for column, model in enumerate(self._models):
            reloads.add_metric(["ok", *model], self._totals[column, metrics.SWITCHED])
            reloads.add_metric(["failed", *model], self._totals[column, metrics.FAILED])
            served = self._fingerprints[:, column]
            running = served != b""
            stale.add_metric(model, self._cells[running, column, metrics.STALE].max(initial=0))
            for fingerprint, count in collections.Counter(served[running].tolist()).items():
                workers.add_metric([fingerprint.decode(), *model], count)
        yield from (reloads, stale, workers)
