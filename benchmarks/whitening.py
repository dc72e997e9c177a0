"""What whitening does to quality: each model is trained once, and scored with and without it.

Name methods (skipgram, cbow) to run only those.
"""

import copy
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from scipy import stats

import gramvec
from gramvec.tools.evaluate import evaluate
from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model
from gramvec_trainer import train
from gramvec_trainer.descent import fit, whitening

from .data import DATA, corpus
from .report import table
from .training import SETS, pair_files, quality

HEADER = ["", "Similarity", "Semantic", "Syntactic", "Sentences"]


def sentences(model, language):
    """Spearman's correlation on the STS benchmark's test pairs."""
    lines = (DATA / "texts" / f"{language}-stsb-test.tsv").read_text("utf-8").splitlines()
    *sides, gold = zip(*(line.split("\t") for line in lines), strict=True)
    a, b = (model.embed(side, oov="ngrams", missing="zeros") for side in sides)
    return 100 * stats.spearmanr(np.vecdot(a, b), np.array(gold, float)).statistic


def models(name, method, work):
    with mock.patch.object(fit, "whiten"):
        plain = train(corpus(name), work / "plain", method=method, quiet=True)
    draft = copy.deepcopy(Draft.of(plain))
    whitening.whiten(draft)
    write_model(work / "whitened", draft)
    return {"plain": plain, "whitened": gramvec.load(work / "whitened")}


def measure(name, method, work):
    language, rows = name[:2], []
    for label, model in models(name, method, work).items():
        scores = quality(model, language)
        rows.append(
            [
                f"{name}, {method}, {label}",
                *(scores[column] for column in ("similarity", "semantic", "syntactic")),
                sentences(model, language),
                *(evaluate(model, path, "ngrams")["score"] for path in pair_files(language)),
            ]
        )
    table(HEADER + SETS[language][0], rows)


if __name__ == "__main__":
    for method in sys.argv[1:] or ("skipgram", "cbow"):
        for name in ("en-17m", "de-13m"):
            with tempfile.TemporaryDirectory() as folder:
                measure(name, method, Path(folder))
