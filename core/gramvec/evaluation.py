"""Scoring a model on files of word pairs, analogies and misspellings."""

import math
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from .arrays import Array, slices, unit
from .errors import BadInput
from .layout import Oov
from .lines import word_line
from .model import Model
from .records import Source, lines

ANALOGY_WORDS = 30_000

Report = dict[str, Any]


def evaluate(model: Model, path: Path, oov: Oov | None = None, encoding: str = "utf-8") -> Report:
    """The score from 0 to 100, the share of items that it covers, and the score on unseen words."""
    rows = _rows(Source(path, encoding))
    if all(word == word.lower() for word in model.words[:ANALOGY_WORDS]):  # of lower-cased text
        rows = [[cell.lower() for cell in row] for row in rows]
    if len(rows[-1]) == 4:
        report = _analogies(model, rows, oov)
    elif len(rows[-1]) == 3:
        report = _pairs(model, rows, oov)
    else:
        report = _misspellings(model, rows, oov)
    return {"file": str(path), **report}


def _rows(source: Source) -> list[list[str]]:
    """The file's items, and its ": section" lines as rows of one."""
    numbered = [(n, line.lstrip(" ").rstrip()) for n, line in enumerate(lines(source.blocks()), 1)]
    numbered = [(n, line) for n, line in numbered if line.strip(",;\t ") and line[0] != "#"]
    items = [line for _, line in numbered if not line.startswith(": ")]
    if not items:
        raise BadInput(f"{source} has nothing to score")
    separator = next((s for s in "\t;," if s in items[-1]), None)
    width = len(items[-1].split(separator))
    rows = []
    for number, line in numbered:
        row = [cell.strip().strip('"').replace("_", " ") for cell in line.split(separator)]
        if line.startswith(": "):
            rows += [[line[2:]]] * (width == 4)
        elif len(row) == width in (2, 3, 4) and all(row) and (width != 3 or _is_score(row[2])):
            rows.append(row)
        elif rows or width != 3 or line is items[-1] or not _is_heading(row):
            raise BadInput(
                f"{source}, line {number:,}: expected two words and a score, a misspelling and its "
                "correction, or four words of an analogy, the same on every line"
            )
    while len(rows[-1]) == 1:
        rows.pop()
    return rows


def _is_heading(row: list[str]) -> bool:
    """Above pairs, a title or the columns' names, and not a pair with a broken score."""
    named = re.search(r"(?i)word|score|sim|human|mean|rating|gold", " ".join(row))
    return len(list(filter(None, row))) < 2 or bool(named and not re.search(r"\d", row[-1]))


def _is_score(cell: str) -> bool:
    try:
        return math.isfinite(float(cell.replace(",", ".")))
    except ValueError:
        return False


def _report(kind: str, items: int, score: Any, covered: Any, unseen: Any) -> Report:
    """`score` gives the score of the items that a mask picks."""

    def percent(mask: Array) -> float | None:
        value = float(score(mask)) if mask.any() else math.nan
        return None if math.isnan(value) else round(100 * value, 2)

    return {
        "kind": kind,
        "items": items,
        "score": percent(covered if kind != "pairs" else np.ones(items, bool)),
        "coverage": round(float(covered.sum()) / items, 4),
        "unseen_items": int(unseen.sum()),
        "unseen_score": percent(unseen),
    }


def _known(model: Model, words: list[str]) -> Array:
    return np.array([lookup.in_vocab for lookup in model.lookups(words, oov="ngrams")])


def _ranks(values: Array) -> Array:
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Array = (np.cumsum(ties) - (ties + len(values)) / 2)[places]  # less their mean
    return ranks


def _pairs(model: Model, rows: list[list[str]], oov: Oov | None) -> Report:
    """Spearman's correlation over all pairs. A pair with no vector has a cosine of 0."""
    left, right, scores = map(list, zip(*rows, strict=True))
    a, b = (model.vectors(side, oov=oov, normalize=True, missing="zeros") for side in (left, right))
    cosines = np.einsum("ij,ij->i", a, b)
    gold = np.array([float(score.replace(",", ".")) for score in scores])

    def spearman(mask: Array) -> float:
        x, y = _ranks(cosines[mask]), _ranks(gold[mask])
        return float(x @ y) / (math.sqrt((x @ x) * (y @ y)) or math.nan)

    unseen = ~(_known(model, left) & _known(model, right))
    return _report("pairs", len(rows), spearman, a.any(axis=1) & b.any(axis=1), unseen)


def _spelt(model: Model, word: str) -> str:
    return word_line(word, model.metadata.tokenizer).decode()


def _analogies(model: Model, rows: list[list[str]], oov: Oov | None) -> Report:
    """3CosAdd among the commonest words. The score is on questions made of those words; the
    unseen score is on those whose answer is one of them and whose question has an unseen word."""
    questions, syntactic, section = [], [], ""
    for row in rows:
        if len(row) == 1:
            section = row[0]
        else:
            questions.append(row)
            syntactic.append(section.startswith(("gram", "synt")))
    distinct, places = np.unique(np.array(questions), return_inverse=True)
    words, places = distinct.tolist(), places.reshape(-1, 4)
    ranks = {word: rank for rank, word in enumerate(model.words[:ANALOGY_WORDS])}
    ids = np.array([ranks.get(_spelt(model, word), -1) for word in words])[places]
    covered = (ids >= 0).all(axis=1)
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

    report = _report("analogies", len(questions), lambda m: right[m].mean(), covered, unseen)
    for group, mask in (("semantic", ~np.array(syntactic)), ("syntactic", np.array(syntactic))):
        chosen = right[covered & mask]
        report[group] = round(100 * float(chosen.mean()), 2) if len(chosen) else None
    return report


def _misspellings(model: Model, rows: list[list[str]], oov: Oov | None) -> Report:
    """How often the first neighbour is a correction, where the vocabulary has one."""
    corrections = defaultdict(set)
    for wrong, meant in rows:
        corrections[_spelt(model, wrong) or wrong].add(_spelt(model, meant) or meant)
    typos = list(corrections)
    covered = np.array([any(word in model for word in corrections[typo]) for typo in typos])
    found = model.neighbors_batch(typos, 1, oov=oov)
    right = np.array(
        [bool(n) and n[0].word in corrections[typo] for typo, n in zip(typos, found, strict=True)]
    )
    unseen = covered & ~_known(model, typos)
    return _report("misspellings", len(typos), lambda mask: right[mask].mean(), covered, unseen)
