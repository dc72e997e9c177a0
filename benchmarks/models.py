"""The gramvec models that the benchmarks use, trained on first need."""

import random

import gramvec
from gramvec.tools.shrinking import shrink
from gramvec_trainer import train

from .data import DATA, ENGLISH, LETTERS, WORK, corpus, paragraphs
from .process import git
from .typos import codespell_typos

CORPORA = DATA / "corpora"
RECIPES = {
    # On the text as it is, with defaults, as users would train
    "default": lambda path: train(CORPORA / "en-17m.txt.xz", path),
    "german": lambda path: train(CORPORA / "de.txt.xz", path),
    "pruned": lambda path: shrink(model("default"), path, max_words=20_000, max_ngrams=30_000),
    "reference": lambda path: train([CORPORA / part for part in ENGLISH], path, maxn=0),
    # On the text that the peers get. The large one is past the size for exact search.
    "million": lambda path: train(corpus("en-1m"), path),
    "small": lambda path: train(corpus("en-17m"), path),
    "large": lambda path: train(corpus("en-60m"), path, min_count=2, dim=300, epochs=1),
}


def made(name, make):
    """The model that `make` writes to a path. It is kept for as long as the code is the same."""
    code = "".join(tree[:6] for tree in git("rev-parse", "HEAD:core", "HEAD:trainer").split())
    path = WORK / f"{name}.{code}.gramvec"
    if not path.exists():
        for stale in WORK.glob(f"{name}.*.gramvec"):
            stale.unlink()
        make(path)
    return gramvec.load(path)


def model(name):
    return gramvec.load() if name == "starter" else made(name, RECIPES[name])


def mixed_words(opened, count):
    """Words as callers send them: half known, drawn by frequency rank, and half unseen."""
    rng, known = random.Random(0), set(opened.words)
    foreign = set(LETTERS.findall(" ".join(paragraphs("de.txt.xz", 20_000_000)).lower()))
    pool = sorted(w for w in foreign | set(codespell_typos()) if w.isascii() and 4 < len(w) < 13)
    unseen = rng.sample([word for word in pool if word not in known], count)
    unseen = [found.word for found in opened.lookups(unseen) if found.vector is not None]
    seen = [opened.words[int(len(opened) ** rng.random()) - 1] for _ in unseen]
    return [word for pair in zip(seen, unseen, strict=True) for word in pair][:count]
