"""The starter model's quality, beside other static embeddings: python -m benchmarks.starter

Name model files to score them instead of the starter.
"""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import stats

import gramvec
from gramvec.files.input_file import InputFile
from gramvec.store.matrices import unit
from gramvec.tools.evaluate import evaluate
from gramvec.tools.evaluation_sets import read_set

from .data import DATA
from .report import table

WORD_SETS = ("ws353", "rw", "simlex999", "men", "mturk771")
SEARCH_SETS = ("banking77", "abt-buy", "amazon-google")
MODEL2VEC = "minishlab/potion-base-8M"


def spearman(embed, path):
    items = read_set(InputFile(path)).items
    left, right = (unit(embed([item.texts[side] for item in items])) for side in (0, 1))
    return 100 * stats.spearmanr(np.vecdot(left, right), [item.score for item in items]).statistic


def right_first(embed, name):
    """The share of queries whose nearest item, by cosine alone, is a relevant one."""
    items, queries = (
        [json.loads(line) for line in (DATA / "search" / f"{name}.{part}.jsonl").open()]
        for part in ("items", "queries")
    )
    stored, asked = (unit(embed([row["text"] for row in rows])) for rows in (items, queries))
    firsts = (asked @ stored.T).argmax(axis=1)
    right = [
        items[at]["id"] in query["relevant"] for at, query in zip(firsts, queries, strict=True)
    ]
    return 100 * np.mean(right)


def scores(embed):
    words = [spearman(embed, DATA / "eval" / f"en-{name}.tsv") for name in WORD_SETS]
    return [
        *(spearman(embed, DATA / "texts" / f"en-stsb-{part}.tsv") for part in ("dev", "test")),
        *(right_first(embed, name) for name in SEARCH_SETS),
        np.mean(words),
    ]


def gramvec_row(name, model):
    analogies = evaluate(model, DATA / "eval" / "en-analogy-google.txt")["score"]
    row = scores(lambda texts: model.embed(texts, missing="zeros"))
    return [name, model.dim, model.info()["bytes"] / 1e6, *row, analogies]


def wordllama_row():
    import wordllama

    # Its weights and tokeniser come in the package, but it looks for the tokeniser in the cache.
    model = wordllama.WordLlama.load(
        cache_dir=Path(wordllama.__file__).parent, disable_download=True
    )
    size = model.embedding.size * 2 / 1e6  # stored as float16
    return ["WordLlama", model.embedding.shape[1], size, *scores(model.embed), None]


def model2vec_rows():
    from model2vec import StaticModel

    try:
        model = StaticModel.from_pretrained(MODEL2VEC)
    except OSError as error:
        print(f"Without model2vec: {MODEL2VEC} did not download ({type(error).__name__})\n")
        return []
    return [[MODEL2VEC, model.dim, model.embedding.nbytes / 1e6, *scores(model.encode), None]]


def main(paths):
    rows = [gramvec_row(Path(path).name, gramvec.load(path)) for path in paths]
    if not paths:
        rows = [gramvec_row("The starter", gramvec.load()), wordllama_row(), *model2vec_rows()]
    sets = ["STS-B dev", "STS-B test", "Banking77", "Abt-Buy", "Amazon-Google"]
    table(["", "Dim", "MB", *sets, "Word similarity", "Analogies"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])
