"""Descent on four whole replicas, as on four machines, simulated in one process.

Every rule for merging them is tried on a small text, and the best one on 60M tokens.
"""

import functools
import math
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

import gramvec
from gramvec.files.progress import Reporter
from gramvec.files.read_options import ReadOptions
from gramvec.store.matrices import slices
from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model
from gramvec_trainer import subwords
from gramvec_trainer.corpus import Corpus
from gramvec_trainer.descent import rates
from gramvec_trainer.descent.copies import pulls
from gramvec_trainer.descent.draw_tables import keep_chances, new_sampler
from gramvec_trainer.descent.parameters import HOT_WORDS, Parameters
from gramvec_trainer.descent.whitening import whiten
from gramvec_trainer.kernels.lines import MAX_LINE
from gramvec_trainer.kernels.network import compose_all, settle_all
from gramvec_trainer.kernels.row import as_rows, new_matrix
from gramvec_trainer.kernels.sampling import SPAN, Chunk, Spans, gather
from gramvec_trainer.kernels.skipgram import skipgram
from gramvec_trainer.options import Options
from gramvec_trainer.text.numbering import number_words

from .data import DATA, ENGLISH, WORK, corpus
from .report import table
from .scores import similarity

REPLICAS = 4
TURNS = 8  # in a round; the hot context rows may be merged after each
CORES, LINK_BYTES = 16, 1.25e9  # of each machine, for the break-even size: 10 Gbit/s
SLOPE = 0.11  # of the sigmoid, on average over a step's targets
SAMPLE = 4000  # words, for the moments of the rows
SMALL, LARGE = "4M tokens, 2 epochs", "60M tokens, 5 epochs"


class Rule(NamedTuple):
    merging: str  # average, direction or curvature: see `Merging.change`
    rounds: int = 24
    alone: int = 0  # the first rounds, which one replica runs by itself
    momentum: float = 0.0
    hot: bool = False


ONE_MACHINE = Rule("average", alone=24)
RULES = {
    "Average": Rule("average"),
    "Sum, but average along the common direction, as threads do": Rule("direction"),
    "Sum, damped by each row's curvature in each direction": Rule("curvature"),
    "Curvature, first 2 rounds on one replica": Rule("curvature", alone=2),
    "Curvature, outer momentum 0.4": Rule("curvature", momentum=0.4),
    "Curvature, common context rows merged 8 times a round": Rule("curvature", hot=True),
    "Curvature, 72 rounds, the first 4 on one replica": Rule("curvature", rounds=72, alone=4),
    "Curvature, momentum 0.4, first 2 rounds on one replica": Rule(
        "curvature", alone=2, momentum=0.4
    ),
}


class Lesson:
    """A numbered corpus, and all that does not depend on the rule."""

    def __init__(self, files, epochs):
        self.options = options = Options(epochs=epochs)
        pieces = Corpus(files, ReadOptions(), Reporter(quiet=True)).pieces()
        self.text = number_words(pieces, options.tokenizer, lambda _: options.min_count, WORK, [])
        self.keep = keep_chances(self.text.counts, options.sample)
        self.visits = self.text.counts * self.keep * epochs
        self.subwords = subwords.choose(self.text.words, self.visits, options)
        self.rates = rates.choose(self.visits, self.subwords, options)
        self.sampler = new_sampler(self.text.counts, options)
        self.spans = -(-len(self.text.tokens) // SPAN)
        self.stride = int(self.spans * 0.618)
        while math.gcd(self.stride, self.spans) != 1:
            self.stride += 1

    def parameters(self):
        return Parameters(self.subwords, self.rates, self.visits, self.options.dim, seed=0)

    def train(self, parameters, part, parts):
        """Descend on one of so many equal parts of the whole run."""
        total, dim = self.spans * self.options.epochs, self.options.dim
        first, end = total * part // parts, total * (part + 1) // parts
        spans = Spans(first * self.stride % self.spans, self.stride, end - first)
        text = np.empty(spans.number * (SPAN + MAX_LINE + 2) + 1, np.int32)
        seed = hash((0, first)) >> 2
        length = gather(self.text.tokens, spans, self.keep, seed, text)
        lrs = (self.options.lr * (1 - at / total) for at in (first, end))
        scratch = as_rows(new_matrix(2 + 8 * self.options.window, dim), dim)
        skipgram(parameters.network, self.sampler, Chunk(text[:length], seed, *lrs), scratch)

    def similarity(self, parameters):
        vectors, (keys, used) = parameters.vectors(), self.subwords.shared_rows()
        if not np.abs(vectors).max() < 1e3:
            return None
        rows = parameters.take_rows(self.subwords.groups[used], parameters.shares[used])
        about, text = self.options.metadata(), self.text
        draft = Draft(about, text.words, text.counts, vectors, keys, rows)
        whiten(draft)
        with tempfile.TemporaryDirectory() as folder:
            write_model(Path(folder, "model"), draft)
            return similarity(gramvec.load(Path(folder, "model")))


class Merging:
    """From the sum of the replicas' changes to the change of the shared rows."""

    def __init__(self, lesson, shared, rule):
        self._shared, self._rule, options = shared, rule, lesson.options
        visits, network, self._words = lesson.visits, shared.network, len(lesson.visits)
        # Each row's learning rates, summed over all its steps, if they stayed as at the start.
        member_visits = np.repeat(visits, network.words["end"] - network.words["start"])
        self._pulls = np.bincount(network.members, network.member_rates * member_visits)
        self._pulls *= options.lr * (options.window + 1) * (1 + options.negatives)
        place_pulls = pulls(lesson.text.counts, visits, lesson.rates.contexts, options)
        self._pulls[: self._words] = place_pulls * visits.sum()
        drawn = np.random.default_rng(0).choice(self._words, SAMPLE, p=visits / visits.sum())
        self._contexts, self._means = drawn, network.means + 2 * drawn[drawn < network.lazy]

    def change(self, summed, effort, replica):
        """In place. `effort` is one replica's share of the run, times the share of the rate left.

        Word means pull on context rows, and context rows on the others, as `replica` has them.
        """
        if self._rule.merging == "average":
            summed /= REPLICAS
            return
        sides = (slice(self._words), self._means), (slice(self._words, len(summed)), self._contexts)
        for side, sample in sides:
            changes, others = summed[side], replica.matrix[sample]
            if self._rule.merging == "direction":
                _average_along(changes, others.mean(axis=0))
            else:
                _damp(changes, SLOPE * effort * self._pulls[side], others)


def _average_along(changes, direction):
    """kernels/merging.py's `share_of`, for all replicas at once."""
    along = direction * (1 - 1 / REPLICAS) / (direction @ direction + 1e-30)
    for part in slices(*changes.shape):
        changes[part] -= np.outer(changes[part] @ direction, along)


def _damp(changes, row_pulls, others):
    """Along an axis of curvature c, a replica leaves q = exp(-c) of a row's way to its optimum.
    K of them in turn would leave q ** K, which is the sum times (1 + q + ... + q ** (K-1)) / K."""
    variances, axes = np.linalg.eigh(others.T @ others / len(others))
    variances = np.maximum(variances, 0)
    for part in slices(*changes.shape):
        left = np.exp(-np.outer(row_pulls[part].astype(np.float32), variances))
        factors = np.polyval(np.full(REPLICAS, 1 / REPLICAS, np.float32), left)
        changes[part] = (changes[part] @ axes * factors) @ axes.T


def merge(shared, replicas, rows, merging, effort):
    """The change that is due to the first `rows` rows, and the rows that one replica moves."""
    old = shared.matrix[:rows]
    changed = [replica.matrix[:rows, 0] != old[:, 0] for replica in replicas]
    summed = old * -len(replicas)
    for replica in replicas:
        summed += replica.matrix[:rows]
    merging.change(summed, effort, replicas[0])
    return summed, changed[0].sum() + np.any(changed, axis=0).sum()


def descend(lesson, rule):
    """The rows; the bytes that a replica sends and gets in a round; the seconds of descent."""
    shared, dim = lesson.parameters(), lesson.options.dim
    merging, rows, parts = Merging(lesson, shared, rule), shared.network.means, TURNS * REPLICAS
    started = time.process_time()
    for part in range(rule.alone * parts):
        lesson.train(shared, part, rule.rounds * parts)
    seconds, moved, velocity = time.process_time() - started, 0, 0
    replicas = [lesson.parameters() for _ in range(REPLICAS * (rule.alone < rule.rounds))]
    means = as_rows(new_matrix(shared.network.lazy, dim), dim)
    settle_all(shared.network)
    for number in range(rule.alone, rule.rounds):
        compose_all(shared.network, 0, means)
        for replica in replicas:
            replica.matrix[:] = shared.matrix
        effort = (1 - (number + 0.5) / rule.rounds) / rule.rounds / REPLICAS
        for turn in range(TURNS):
            for i, replica in enumerate(replicas):
                lesson.train(replica, number * parts + turn * REPLICAS + i, rule.rounds * parts)
            if rule.hot:
                change, count = merge(shared, replicas, HOT_WORDS, merging, effort / TURNS)
                shared.matrix[:HOT_WORDS] += change
                moved += count
                for replica in replicas:
                    replica.matrix[:HOT_WORDS] = shared.matrix[:HOT_WORDS]
        for replica in replicas:
            settle_all(replica.network)
        change, count = merge(shared, replicas, rows, merging, effort)
        velocity = change + rule.momentum * velocity if rule.momentum else change
        shared.matrix[:rows] += velocity
        moved += count
        if not np.abs(shared.contexts[:HOT_WORDS]).max() < 1e3:
            break
    return shared, moved * 4 * dim / max(1, rule.rounds - rule.alone), seconds


@functools.lru_cache(maxsize=1)
def lesson_of(size):
    if size == SMALL:
        return Lesson([corpus("en-4m")], epochs=2)
    return Lesson([DATA / "corpora" / name for name in ENGLISH], epochs=5)


@functools.cache
def result(size, rule):
    lesson = lesson_of(size)
    with np.errstate(all="ignore"):
        shared, round_bytes, seconds = descend(lesson, rule)
    found = {"similarity": lesson.similarity(shared), "bytes": round_bytes, "seconds": seconds}
    return found | {"tokens": lesson.text.tokens_read * lesson.options.epochs}


def row(size, name, rule):
    one, found = result(size, ONE_MACHINE), result(size, rule)
    if found["similarity"] is None:
        return [size, name, "diverges", None, None, None]
    if rule == ONE_MACHINE:
        return [size, name, found["similarity"], None, None, None]
    # A round must save more time than it spends on the link.
    speed = CORES * one["tokens"] / one["seconds"]
    round_tokens = speed * found["bytes"] / LINK_BYTES / (1 - 1 / REPLICAS)
    break_even = round_tokens * rule.rounds / Options().epochs
    gap = f"{found['similarity'] - one['similarity']:+.1f}"
    return [size, name, found["similarity"], gap, found["bytes"] / 1e6, break_even / 1e6]


def rules():
    every = {"One machine": ONE_MACHINE} | RULES
    found = [row(SMALL, name, rule) for name, rule in every.items()]
    best = max(RULES, key=lambda name: result(SMALL, RULES[name])["similarity"] or 0)
    found += [row(LARGE, name, every[name]) for name in ("One machine", best)]
    header = ["Text", "Rule", "Similarity", "Gap", "MB a round", "Break-even, M tokens"]
    table(header, found)
