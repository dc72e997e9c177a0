"""The measures of quality that several benchmarks share."""

import numpy as np
from scipy import stats

from gramvec.store.matrices import unit
from gramvec.tools.evaluate import evaluate

from .data import DATA, records

SETS = {
    "en": (["ws353", "rw", "simlex999", "men", "mturk771"], "analogy-google"),
    "de": (["gur350", "zg222", "ws353", "simlex999"], "analogy-mueller"),
}


def pair_files(language):
    return [DATA / "eval" / f"{language}-{name}.tsv" for name in SETS[language][0]]


def similarity(model, language="en", oov="ngrams"):
    return np.mean([evaluate(model, path, oov)["score"] for path in pair_files(language)])


def analogies(model, language="en", oov="ngrams"):
    return evaluate(model, DATA / "eval" / f"{language}-{SETS[language][1]}.txt", oov)


def spearman(embed, pairs):
    """`embed` is a function from texts to rows. A pair is two texts and a score."""
    left, right, gold = zip(*pairs, strict=True)
    cosines = np.vecdot(unit(embed(list(left))), unit(embed(list(right))))
    return 100 * stats.spearmanr(cosines, np.array(gold, float)).statistic


def right_first(embed, name):
    """The share of a search set's queries whose nearest item, by cosine alone, is a right one."""
    items, queries = records(f"{name}.items"), records(f"{name}.queries")
    stored, asked = (unit(embed([row["text"] for row in rows])) for rows in (items, queries))
    firsts = zip((asked @ stored.T).argmax(axis=1), queries, strict=True)
    return 100 * np.mean([items[first]["id"] in query["relevant"] for first, query in firsts])
