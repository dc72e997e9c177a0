"""The gramvec models that the query benchmarks use, trained on first need."""

import lzma
import random

import gramvec
from gramvec.tools.shrinking import shrink
from gramvec_trainer import train

from .data import DATA, ENGLISH, LETTERS, WORK, corpus
from .typos import codespell_typos

RECIPES = {
    "small": ("en-17m", {}),  # 71k × 100
    "large": ("en-17m", {"min_count": 2, "dim": 300, "epochs": 2}),  # too large for exact search
}
AS_WRITTEN = {  # trained as users would: on the text as it is, with defaults
    "default": lambda: DATA / "corpora" / "en-17m.txt.xz",
    "german": lambda: DATA / "corpora" / "de.txt.xz",
    "million": lambda: corpus("en-1m"),
}


def model(name):
    path = WORK / f"{name}.gramvec"
    if path.exists():
        pass
    elif name == "starter":
        return gramvec.load()
    elif name == "pruned":
        shrink(model("default"), path, max_words=20_000, max_ngrams=30_000)
    elif name == "reference":
        train([DATA / "corpora" / part for part in ENGLISH], path, maxn=0)
    elif name in AS_WRITTEN:
        train(AS_WRITTEN[name](), path)
    else:
        text, options = RECIPES[name]
        train(corpus(text), path, **options)
    return gramvec.load(path)


def mixed_words(opened, count):
    """Words as callers send them: half known, drawn by frequency rank, and half unseen."""
    rng, known = random.Random(0), set(opened.words)
    with lzma.open(DATA / "corpora" / "de.txt.xz", "rt", encoding="utf-8") as file:
        foreign = set(LETTERS.findall(file.read(20_000_000).lower()))
    pool = sorted(w for w in foreign | set(codespell_typos()) if w.isascii() and 4 < len(w) < 13)
    unseen = rng.sample([word for word in pool if word not in known], count)
    unseen = [found.word for found in opened.lookups(unseen) if found.vector is not None]
    seen = [opened.words[int(len(opened) ** rng.random()) - 1] for _ in unseen]
    return [word for pair in zip(seen, unseen, strict=True) for word in pair][:count]
