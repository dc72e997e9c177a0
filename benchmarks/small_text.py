"""The options that are chosen for small text, beside a grid of others.

Runs have one thread, and unseen words are built as the model does by default. Options are written
as "epochs, least count".
"""

import functools
import itertools
import tempfile
import time
from pathlib import Path

import numpy as np

from gramvec_trainer import train

from .data import corpus, records
from .report import table
from .scores import right_first, similarity

HEADER = ["Chosen", "Seconds", "Score", "Best of the grid", "Its score", "At 5, 5"]
LARGE_CORPUS = {"epochs": 5, "min_count": 5}


def grid(epochs, min_counts):
    """Also the middle number of epochs with little subsampling."""
    found = [{"epochs": e, "min_count": m} for e, m in itertools.product(epochs, min_counts)]
    return [
        *found,
        {"epochs": epochs[len(epochs) // 2], "min_count": min_counts[0], "sample": 1e-3},
    ]


def trial(lines, score, options, seeds):
    """The mean score, the mean seconds of training, and the options that the model stores."""
    scores, seconds = [], []
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(seeds):
            started = time.process_time()
            model = train(
                lines, Path(folder, str(seed)), seed=seed, threads=1, quiet=True, **options
            )
            seconds.append(time.process_time() - started)
            scores.append(score(model))
    return np.mean(scores), np.mean(seconds), model.info()["origin"]


def described(options):
    text = f"{options['epochs']}, {options['min_count']}"
    return text + ", sample 1e-3" * (options.get("sample") == 1e-3)


def row(name, lines, score, others, seeds):
    before = trial(lines, score, LARGE_CORPUS, seeds)[0]  # first, so that it does any compiling
    ours, seconds, chosen = trial(lines, score, {}, seeds)
    scores = [trial(lines, score, options, seeds)[0] for options in others]
    best = others[np.argmax(scores)]
    return [name, described(chosen), seconds, ours, described(best), max(scores), before]


def first_lines(tokens):
    lines = []
    with corpus("en-17m").open(encoding="utf-8") as file:
        while tokens > 0:
            lines.append(next(file))
            tokens -= len(lines[-1].split())
    return lines


def words():
    sizes = [
        (10_000, grid((30, 100, 300), (1, 2)), 3),
        (100_000, grid((10, 30, 100), (1, 2)), 3),
        (1_000_000, grid((5, 15, 30), (1, 2)), 1),
    ]
    score = functools.partial(similarity, oov=None)
    rows = [
        row(f"{tokens:,} tokens", first_lines(tokens), score, others, seeds)
        for tokens, others, seeds in sizes
    ]
    table(["Similarity", *HEADER], rows)


def matching_row(name, epochs, seeds):
    """Trained on the items alone."""

    def score(model):
        return right_first(functools.partial(model.embed, missing="zeros"), name)

    texts = [item["text"] for item in records(f"{name}.items")]
    return row(name, texts, score, grid(epochs, (1, 2)), seeds)


def matching():
    rows = [matching_row(name, (30, 100, 300), 3) for name in ("abt-buy", "amazon-google")]
    table(["Right item first, %", *HEADER], [*rows, matching_row("banking77", (10, 30, 100), 1)])
