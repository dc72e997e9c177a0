"""The starter model's quality, beside WordLlama's."""

import functools

import numpy as np

import gramvec
from gramvec.files.input_file import InputFile
from gramvec.tools.evaluation_sets import read_set

from . import peers
from .data import sentence_pairs
from .report import table
from .scores import analogies, pair_files, right_first, spearman

SEARCH_SETS = {"banking77": "Banking77", "abt-buy": "Abt-Buy", "amazon-google": "Amazon-Google"}


def word_pairs(path):
    return [(*item.texts, item.score) for item in read_set(InputFile(path)).items]


def scores(embed):
    return [
        *(spearman(embed, sentence_pairs("en", part)) for part in ("dev", "test")),
        *(right_first(embed, name) for name in SEARCH_SETS),
        np.mean([spearman(embed, word_pairs(path)) for path in pair_files("en")]),
    ]


def quality():
    model, peer = gramvec.load(), peers.wordllama()
    ours = [
        *scores(functools.partial(model.embed, missing="zeros")),
        analogies(model, oov=None)["score"],
    ]
    peer_bytes = 2 * peer.embedding.size  # stored as float16
    rows = [
        ["The starter", model.dim, model.info()["bytes"] / 1e6, *ours],
        ["WordLlama", peer.embedding.shape[1], peer_bytes / 1e6, *scores(peer.embed), None],
    ]
    sets = ["STS-B dev", "STS-B test", *SEARCH_SETS.values(), "Word similarity", "Analogies"]
    table(["", "Dim", "MB", *sets], rows)
