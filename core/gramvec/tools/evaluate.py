"""Scoring a model on files of word pairs, sentence pairs, analogies and misspellings."""

import math
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import BadInput
from ..files.input_file import InputFile
from ..files.output import PathLike
from ..files.read_options import check_encoding
from ..query.model import Model
from ..store.matrices import Array, slices, unit
from ..store.metadata import Oov
from ..text.query_text import word_line
from .evaluation_sets import Item, Kind, read_set

ANALOGY_WORDS = 30_000

Report = dict[str, Any]


def evaluate(
    model: Model, path: PathLike, oov: Oov | None = None, encoding: str = "utf-8"
) -> Report:
    """The score from 0 to 100, the share of items that it covers, and the score on unseen words."""
    check_encoding(encoding)
    kind, items = read_set(InputFile(Path(path), encoding))
    if all(word == word.lower() for word in model.words[:ANALOGY_WORDS]):  # of lower-cased text
        items = [item._replace(texts=[text.lower() for text in item.texts]) for item in items]
    scorers = {
        Kind.PAIRS: _pairs,
        Kind.SENTENCES: _sentences,
        Kind.ANALOGIES: _analogies,
        Kind.MISSPELLINGS: _misspellings,
    }
    return {"file": str(path), "kind": kind.value, **scorers[kind](model, items, oov)}


def _percent(score: Callable[[Array], float], chosen: Array) -> float | None:
    """`score` gives the score of the items that a mask picks, or NaN if they have none."""
    value = float(score(chosen)) if chosen.any() else math.nan
    return None if math.isnan(value) else round(100 * value, 2)


def _report(
    score: Callable[[Array], float], scored: Array, covered: Array, unseen: Array
) -> Report:
    """The masks are bool [items]."""
    return {
        "items": len(covered),
        "score": _percent(score, scored),
        "coverage": round(float(covered.mean()), 4),
        "unseen_items": int(unseen.sum()),
        "unseen_score": _percent(score, unseen),
    }


def _known(model: Model, words: list[str]) -> Array:
    return np.array([lookup.in_vocab for lookup in model.lookups(words, oov="ngrams")])


def _spearman(x: Array, y: Array) -> float:
    from scipy import stats  # slow to import, and only pairs need it

    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return math.nan
    return float(stats.spearmanr(x, y).statistic)


def _pairs(model: Model, items: list[Item], oov: Oov | None) -> Report:
    left, right = [item.texts[0] for item in items], [item.texts[1] for item in items]
    a, b = (model.vectors(side, oov=oov, normalize=True, missing="zeros") for side in (left, right))
    return _correlation(items, a, b, unseen=~(_known(model, left) & _known(model, right)))


def _sentences(model: Model, items: list[Item], oov: Oov | None) -> Report:
    left, right = [item.texts[0] for item in items], [item.texts[1] for item in items]
    a, b = (model.embed(side, oov=oov, missing="zeros") for side in (left, right))
    vocabulary = set(model.words)
    known = [vocabulary.issuperset(model.tokens(" ".join(item.texts))) for item in items]
    return _correlation(items, a, b, unseen=~np.array(known))


def _correlation(items: list[Item], a: Array, b: Array, unseen: Array) -> Report:
    """Spearman's, over all pairs of unit vectors. A pair with no vector has a cosine of 0."""
    cosines = np.einsum("ij,ij->i", a, b)
    gold = np.array([item.score for item in items])
    return _report(
        lambda chosen: _spearman(cosines[chosen], gold[chosen]),
        scored=np.ones(len(items), bool),
        covered=np.asarray(a.any(axis=1) & b.any(axis=1)),
        unseen=unseen,
    )


def _spelt(model: Model, word: str) -> str:
    return word_line(word, model.metadata.tokenizer).decode()


def _analogies(model: Model, items: list[Item], oov: Oov | None) -> Report:
    """3CosAdd among the commonest words. The score is on questions made of those words; the
    unseen score is on those whose answer is one of them and whose question has an unseen word."""
    questions = [item.texts for item in items]
    syntactic = np.array([item.section.lower().startswith(("gram", "synt")) for item in items])
    distinct, places = np.unique(np.array(questions), return_inverse=True)
    words, places = distinct.tolist(), places.reshape(-1, 4)
    ranks = {word: rank for rank, word in enumerate(model.words[:ANALOGY_WORDS])}
    ids = np.array([ranks.get(_spelt(model, word), -1) for word in words])[places]
    covered = np.asarray((ids >= 0).all(axis=1))
    unseen = ~_known(model, words)[places].all(axis=1) & (ids[:, 3] >= 0)

    answers = unit(model.tables.lexicon.vectors.floats(slice(ANALOGY_WORDS)))
    units = model.vectors(words, oov=oov, normalize=True, missing="zeros")
    asked, right = np.flatnonzero(covered | unseen), np.zeros(len(questions), bool)
    for part in slices(len(asked), len(answers), cells=1 << 23):
        a, b, c, _ = places[asked[part]].T
        scores = (units[b] - units[a] + units[c]) @ answers.T
        row_of, column = np.nonzero(ids[asked[part], :3] >= 0)
        scores[row_of, ids[asked[part]][row_of, column]] = -np.inf
        right[asked[part]] = scores.argmax(axis=1) == ids[asked[part], 3]

    def accuracy(chosen: Array) -> float:
        return float(right[chosen].mean())

    return _report(accuracy, covered, covered, unseen) | {
        "semantic": _percent(accuracy, covered & ~syntactic),
        "syntactic": _percent(accuracy, covered & syntactic),
    }


def _misspellings(model: Model, items: list[Item], oov: Oov | None) -> Report:
    """How often the first neighbour is a correction, where the vocabulary has one."""
    corrections = defaultdict(set)
    for wrong, meant in (item.texts for item in items):
        corrections[_spelt(model, wrong) or wrong].add(_spelt(model, meant) or meant)
    typos = list(corrections)
    covered = np.array([any(word in model for word in corrections[typo]) for typo in typos])
    known = _known(model, typos)
    if known.mean() > 0.5 > covered.mean():
        raise BadInput(
            "the model knows most of the misspellings and few of their corrections, so the columns "
            'seem to be swapped: name them "correction" and "misspelling" in a header'
        )
    found = model.neighbors_batch(typos, 1, oov=oov)
    right = np.array(
        [bool(n) and n[0].word in corrections[typo] for typo, n in zip(typos, found, strict=True)]
    )
    unseen = covered & ~known
    return _report(lambda chosen: right[chosen].mean(), covered, covered, unseen)
