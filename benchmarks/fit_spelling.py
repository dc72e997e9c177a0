"""Fit the network of kernels/spelling.py, and write kernels/typo_weights.py.

It learns from codespell's misspellings (less those that gramvec is scored on), from generated
German slips, and from one half of the real words of other text and of dictionaries. It sees them
through models of several sizes, with and without rare words, so that one bar serves all.
"""

import itertools
import random
from typing import NamedTuple

import numpy as np
from scipy import optimize

from gramvec.kernels import compose, spelling
from gramvec.kernels.edits import SLIP_CELLS, SLIP_VIEWS
from gramvec.kernels.jit import kernel
from gramvec.kernels.near_words import MAX_CANDIDATES
from gramvec.kernels.simd import span
from gramvec.query.engine import Engine
from gramvec.store.rare import no_rare_words

from .data import ROOT, WORK
from .models import model
from .typos import codespell_typos, dictionary, in_half, mistyped, real_unseen, word_counts

UNITS = 16
MOST = 20_000  # words of each kind for each model
DECAY = 1e-5
MODULE = '''"""The network of spelling.py. `python -m benchmarks.fit_spelling` writes this file."""

import numpy as np

# fmt: off
# ruff: noqa: E501
HIDDEN = np.array([  # a row for each feature, a column for each unit
{}], np.float32)
OUTPUT = np.array([{}], np.float32)
SLIPS = np.array([  # tenths of log odds, by the cells of edits.py
{}], np.int8)
'''


class Examples(NamedTuple):
    features: np.ndarray  # of every candidate
    owners: np.ndarray  # the word of each candidate
    right: np.ndarray  # whether the candidate was meant
    weights: np.ndarray  # of each word


@kernel
def weigh(lexicon, text, spelt, context, ids, features):
    word = span(text, 0, len(text))
    evidence = compose.gather_evidence(lexicon, word, spelt, context)
    return spelling.weigh_up(lexicon, word, evidence, ids, features)


def examples(opened, lexicon, words, meant, weight):
    words = [found.word for found in opened.lookups(words, oov="ngrams") if not found.in_vocab]
    words = random.Random(len(words)).sample(words, min(len(words), MOST))
    ids, context = np.empty(MAX_CANDIDATES, np.int64), np.empty(opened.dim, np.float32)
    rows = np.empty((MAX_CANDIDATES, spelling.FEATURES), np.float32)
    features, owners, right = [], [], []
    spelt = opened.vectors(words, oov="ngrams", missing="zeros")
    for i, word in enumerate(words):
        count = weigh(lexicon, word.casefold().encode(), spelt[i], context, ids, rows.ravel())
        features.append(rows[:count].copy())
        owners += [i] * count
        right += [opened.word(rank) == meant.get(word) for rank in ids[:count]]
    weights = np.full(len(words), weight / len(words))
    return Examples(np.concatenate(features), np.array(owners), np.array(right), weights)


def groups(opened, german, keep_rare, weight):
    """Half of the weight is typos, so a confidence holds where half of the unseen words are."""
    lexicon = Engine(opened.tables).word_kernels.whole_lexicon()
    lexicon = lexicon if keep_rare else lexicon._replace(rare=no_rare_words(opened.dim))
    if german:
        typos = mistyped([word for word in opened.words[:30_000] if len(word) > 4], seed=0)
        kinds = [(typos, 0.5)]
        real = [(dictionary("ngerman"), 0.35), (real_unseen(opened, 0, "de.txt.xz")[1], 0.15)]
    else:
        typos = {wrong: right for wrong, right in codespell_typos().items() if right in opened}
        # Much of codespell's list is slips in source code. Those that prose has too count more.
        in_prose = word_counts("en-rest.txt.xz")
        kinds = [(typos, 0.35), ([wrong for wrong in typos if in_prose[wrong]], 0.15)]
        real = [
            (dictionary("american-english"), 0.2),
            (dictionary("american-english-large"), 0.22),
            (real_unseen(opened, 0)[1], 0.08),  # names
        ]
    for words, share in kinds:
        yield examples(opened, lexicon, list(words), typos, share * weight)
    for words, share in real:
        fitting = [word for word in words if in_half(word, 0)]
        yield examples(opened, lexicon, fitting, {}, share * weight)


def joined(parts):
    firsts = itertools.accumulate((len(part.weights) for part in parts), initial=0)
    parts = [p._replace(owners=p.owners + first) for p, first in zip(parts, firsts, strict=False)]
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def fit(data):
    """Minimise the weighted cross-entropy of the softmax over candidates and "as typed"."""
    weights = data.weights / data.weights.sum()

    cells, features = (
        data.features[:, :SLIP_VIEWS].astype(int),
        data.features[:, spelling.FIRST_INPUT :].copy(),
    )

    def unpack(flat):
        output, slips, hidden = np.split(flat.astype(np.float32), [UNITS, UNITS + SLIP_CELLS])
        return hidden.reshape(-1, UNITS), output, slips

    def loss(flat):
        hidden, output, slips = unpack(flat)
        units = np.maximum(features @ hidden, 0)
        scores = np.minimum(units @ output + slips[cells].sum(axis=1), 50).astype(np.float64)
        odds = np.exp(scores)
        totals = 1 + np.bincount(data.owners, odds, len(weights))
        value = weights @ np.log(totals) - (weights[data.owners] * scores)[data.right].sum()
        errors = ((odds / totals[data.owners] - data.right) * weights[data.owners]).astype("f4")
        by_slip = np.bincount(cells.ravel(), errors.repeat(SLIP_VIEWS), SLIP_CELLS)
        by_hidden = features.T @ ((units > 0) * errors[:, None]) * output
        gradient = np.concatenate([errors @ units, by_slip, by_hidden.ravel()])
        return value + DECAY * flat @ flat, gradient + 2 * DECAY * flat

    start = np.random.default_rng(0).normal(0, 0.2, (1 + features.shape[1]) * UNITS + SLIP_CELLS)
    start[UNITS : UNITS + SLIP_CELLS] = 0
    options = {"maxiter": 300}
    return unpack(optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x)


def listed(rows, form):
    return "".join(f"    {form.format(','.join(map(str, row)))},\n" for row in rows)


def main():
    WORK.mkdir(parents=True, exist_ok=True)
    views = [  # model, German, with its rare words, weight
        ("default", False, True, 3),
        ("default", False, False, 2),
        ("million", False, True, 1),
        ("pruned", False, False, 1),
        ("starter", False, False, 1),
        ("german", True, True, 1),
    ]
    data = joined([group for name, *how in views for group in groups(model(name), *how)])
    hidden, output, slips = (weights.astype(float) for weights in fit(data))
    text = MODULE.format(
        listed(hidden.round(2), "[{}]"),
        ",".join(map(str, output.round(2))),
        listed(np.rint(10 * slips).astype(int).reshape(-1, 32), "{}"),
    )
    (ROOT / "core/gramvec/kernels/typo_weights.py").write_text(text)


if __name__ == "__main__":
    main()
