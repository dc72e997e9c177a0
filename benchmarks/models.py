"""The gramvec models that the query benchmarks use, trained on first need."""

import gramvec
from gramvec_trainer import train

from .data import WORK, corpus

RECIPES = {
    "small": ("en-17m", {}),  # 71k × 100
    "large": ("en-60m", {"min_count": 1, "dim": 300, "epochs": 1}),  # over 500k × 300
    "german": ("de-13m", {}),
}


def model(name):
    path = WORK / f"{name}.gramvec"
    if not path.exists():
        text, options = RECIPES[name]
        train(corpus(text), path, **options)
    return gramvec.load(path)
