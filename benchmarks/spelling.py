"""Spelling repair: what it gets right, what it harms, and what it costs."""

import itertools
import random

from gramvec.tools.evaluate import evaluate

from .data import DATA
from .models import model
from .report import best_time, table
from .typos import WIKIPEDIA_TYPOS, real_unseen


def corrected(opened, words):
    return 100 * sum(found.source == "spelling" for found in opened.lookups(words)) / len(words)


def main():
    small, german, rows = model("small"), model("german"), []
    for name, path in (
        ("Misspellings with the correction first, %", WIKIPEDIA_TYPOS),
        ("RW, unseen pairs", DATA / "eval" / "en-rw.tsv"),
        ("Card-660, unseen pairs", DATA / "eval" / "en-card660.tsv"),
    ):
        scores = (evaluate(small, path, oov)["unseen_score"] for oov in ("ngrams", "spelling"))
        rows.append([name, *scores])
    ordinary, names = real_unseen(small, half=1)
    rare = {word for line in (DATA / "eval" / "en-rw.tsv").open() for word in line.split()[:2]}
    for name, opened, words in (
        ("lower-case words", small, ordinary),
        ("names", small, names),
        ("words of RW", small, [word for word in rare if word not in small]),
        ("German words", german, [*itertools.chain(*real_unseen(german, 1, "de.txt.xz"))]),
    ):
        rows.append([f"Real unseen {name} corrected, %", 0, corrected(opened, words)])
    typos = [line.split("\t")[0] for line in WIKIPEDIA_TYPOS.read_text().splitlines()]
    random.Random(0).shuffle(typos)
    seconds = (
        best_time(lambda o=o: [small.vector(w, oov=o) for w in typos])
        for o in ("ngrams", "spelling")
    )
    rows.append(["`vector` of a misspelling, µs", *(1e6 * s / len(typos) for s in seconds)])
    suggested = (small.tables.suggestions >= 0).mean()
    rows.append(["Known words with a `suggestion`, %", "", 100 * suggested])
    table(["", "`ngrams`", "`spelling`"], rows)


if __name__ == "__main__":
    main()
