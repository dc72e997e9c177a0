"""What whitening does to quality: each model is trained once, and scored with and without it."""

import copy
import functools
import itertools
from unittest import mock

import gramvec
from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model
from gramvec_trainer import train
from gramvec_trainer.descent import fit, whitening

from .data import corpus, in_scratch_folder, sentence_pairs
from .report import table
from .scores import analogies, similarity, spearman

METHODS = {"skipgram": "skip-gram", "cbow": "CBOW"}
CORPORA = {"en-17m": "English", "de-13m": "German"}


def scores(model, language):
    embed = functools.partial(model.embed, oov="ngrams", missing="zeros")
    sentences, groups = (
        spearman(embed, sentence_pairs(language, "test")),
        analogies(model, language),
    )
    return similarity(model, language), sentences, groups["semantic"], groups["syntactic"]


@in_scratch_folder
def gains(work):
    rows = []
    for method, name in itertools.product(METHODS, CORPORA):
        with mock.patch.object(fit, "whiten"):
            plain = train(corpus(name), work / "plain", method=method, quiet=True)
        draft = copy.deepcopy(Draft.of(plain))
        whitening.whiten(draft)
        write_model(work / "whitened", draft)
        both = (scores(model, name[:2]) for model in (plain, gramvec.load(work / "whitened")))
        changes = (f"{before:.1f} → {after:.1f}" for before, after in zip(*both, strict=True))
        rows.append([f"{CORPORA[name]}, {METHODS[method]}", *changes])
    table(["", "Similarity", "Sentences", "Semantic analogies", "Syntactic analogies"], rows)
