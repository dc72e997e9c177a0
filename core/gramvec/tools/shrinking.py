"""Making a model smaller, and measuring what that loses."""

import dataclasses
import itertools
import math
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import BadInput
from ..files.output import PathLike, check_output, replace
from ..query.model import Model, load
from ..store.matrices import Array, unit
from ..store.rare import RARE_BYTES, chosen_rare
from ..writing import fitting, hashing
from ..writing.draft import Draft
from ..writing.invented_words import invented
from ..writing.writer import write_model
from .shrink_options import Shrinking

MIN_ROWS = 50_000  # the default keeps an n-gram row for each word, or this many
TRIALS = 1000


class Plan(NamedTuple):
    words: int
    rows: int
    rare: int


def shrink(model: Model, output: PathLike, **given: Any) -> dict[str, Any]:
    """Write a smaller copy, and report on it. The keywords are the fields of `Shrinking`."""
    options, target = Shrinking(**given), check_output(output, [model.path])
    if (options.dim or 0) > model.dim:
        raise BadInput(f"dim must be at most the model's own, {model.dim}")
    source = Draft.of(model)
    ranked, axes = _ranked_rows(source), _axes(source, options.dim)
    words = min(len(model), options.max_words or len(model))
    rows = max(MIN_ROWS, words) if options.max_ngrams is None else options.max_ngrams
    rare = len(source.rare.marks) if source.rare else 0
    if options.max_rare is not None or words < len(model):  # they are rarer than any dropped word
        rare = min(rare, options.max_rare or 0)
    rows, limit, scale = min(len(ranked), rows), options.max_size or math.inf, 1.0
    with tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch:
        trial = Path(scratch, "model")
        for attempt in itertools.count():
            plan = Plan(int(words * scale), int(rows * scale), rare)
            if not plan.words:
                raise BadInput(f"no model fits in {limit:,} bytes")
            small = _pruned(source, plan, ranked)
            if plan.rows < len(ranked) or plan.words < len(model):
                fitting.imitate(source, small)
            write_model(trial, small if axes is None else small.moved(axes), options.precision)
            size = trial.stat().st_size
            if size <= limit and (scale == 1 or size > 0.98 * limit or attempt > 3):
                break
            if rare:  # they go first
                rare = max(
                    0,
                    rare
                    - math.ceil((size - limit) / (RARE_BYTES + (options.dim or model.dim)))
                    - 1,
                )
            else:
                scale = min(1.0, scale * 0.995 ** (1 + attempt) * limit / size)
        replace(trial, target)
    return _report(model, load(target), axes)


def _ranked_rows(source: Draft) -> Array:
    """The rows that the vocabulary uses, those that add most to its vectors first."""
    ngrams, rows = source.ngrams(), source.ngram_rows
    use = np.zeros(len(rows))
    for start in range(0, len(source.words), 100_000):
        part = slice(start, start + 100_000)
        use += source.counts[part] ** 0.25 @ fitting.composer(source.words[part], ngrams)
    worth = use * np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)]


def _axes(source: Draft, dim: int | None) -> Array | None:
    """The directions that keep most of the cosines between words."""
    if dim in (None, source.vectors.shape[1]):
        return None
    units = unit(source.vectors[: fitting.MAX_WORDS])
    return np.ascontiguousarray(np.linalg.eigh(units.T @ units)[1][:, ::-1][:, :dim])


def _pruned(source: Draft, plan: Plan, ranked: Array) -> Draft:
    places = np.full(len(source.ngram_rows), -1)
    places[ranked[: plan.rows]] = np.arange(plan.rows)
    keys, rows = source.keys()
    kept = places[rows] >= 0
    origin = source.metadata.origin | {"shrunk": True}
    return Draft(
        dataclasses.replace(source.metadata, origin=origin),
        source.words[: plan.words],
        source.counts[: plan.words],
        source.vectors[: plan.words],
        hashing.Keys(keys[kept], places[rows[kept]]),
        source.ngram_rows[ranked[: plan.rows]],
        weights=source.text_weights()[: plan.words],
        rare=source.rare and chosen_rare(source.rare, slice(plan.rare)),
        pairs=source.pairs,
        items=source.items,
        context_matrix=source.context_matrix,
    )


def _report(model: Model, small: Model, axes: Array | None) -> dict[str, Any]:
    before, after = model.info(), small.info()
    report: dict[str, Any] = {
        name: {"before": before[name], "after": after[name]}
        for name in ("bytes", "words", "ngrams", "dim")
    }
    known = [small.word(i) for i in np.random.default_rng(0).permutation(len(small))[:TRIALS]]
    unseen = [word for word in invented(known, TRIALS, seed=0) if word not in model]
    for name, words in (("known_words", known), ("unseen_words", unseen)):
        old, new = (m.vectors(words, oov="ngrams", missing="zeros") for m in (model, small))
        lists = (m.neighbors_batch(words[:200], oov="ngrams") for m in (model, small))
        shares = [
            len({n.word for n in a} & {n.word for n in b}) / len(a)
            for a, b in zip(*lists, strict=True)
            if a
        ]
        report[name] = {
            "mean_cosine": fitting.mean_cosine(old, new if axes is None else new @ axes.T),
            "neighbor_overlap": round(float(np.mean(shares)), 4) if shares else None,
        }
    return report
