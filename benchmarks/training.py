"""Time, memory and quality of training, beside fastText and gensim.

A peer's result takes minutes, so it is kept in the work folder. Delete its .json to run it again.
"""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

import gramvec
from gramvec.store.metadata import Metadata
from gramvec.tools.evaluate import evaluate
from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model

from . import peers
from .data import DATA, ROOT, WORK, corpus
from .process import GRAMVEC, measure, released
from .report import table
from .scores import analogies, pair_files, similarity

SEEDS = 3  # of gramvec
COLUMNS = ["seconds", "peak_mb", "similarity", "rw", "semantic", "syntactic"]
HEADER = ["", "Seconds", "Peak MB", "Similarity", "RW", "Semantic", "Syntactic", "Times as fast"]


class Run(NamedTuple):
    who: str
    corpus: str = "en-17m"
    method: str = "skipgram"
    dim: int = 100
    epochs: int = 5
    threads: int = 2


def quality(model):
    rare_words, groups = evaluate(model, DATA / "eval" / "en-rw.tsv", "ngrams"), analogies(model)
    found = {"similarity": similarity(model), "rw": rare_words["score"]}
    return found | {group: groups[group] for group in ("semantic", "syntactic")}


def peer_quality(run, stem):
    """Score a peer's own vectors, of its vocabulary and of the sets' unseen words."""
    words, vector = peers.load(run.who, stem)
    lines = (line for path in pair_files("en") for line in path.open(encoding="utf-8"))
    asked = [word.lower().replace("_", " ") for line in lines for word in line.split("\t")[:2]]
    words = [word for word in dict.fromkeys(words + asked) if word != "</s>"]
    vectors, counts = np.array([vector(word) for word in words]), np.ones(len(words), int)
    draft = Draft(Metadata("whitespace", 0, 0), words, counts, vectors, None, vectors[:0])
    with tempfile.TemporaryDirectory() as folder:
        write_model(Path(folder, "peer"), draft)
        return quality(gramvec.load(Path(folder, "peer")))


def ours(run, stem, seed):
    flags = ["--method", run.method, "--dim", run.dim, "--threads", run.threads, "--seed", seed]
    flags += ["-o", stem, "--min-count", 5]  # as the peers have it, whatever the corpus's size
    measure([*GRAMVEC, "train", ROOT / "README.md", *flags])  # warms the cache
    command = [*GRAMVEC, "train", corpus(run.corpus), *flags, "--epochs", run.epochs]
    found = measure(command) | quality(gramvec.load(stem))
    stem.unlink()
    return found


def result(run):
    stem = WORK / "{}.{}.{}.d{}.e{}.t{}".format(*run)
    if run.who == "gramvec":
        trials = [ours(run, stem, seed) for seed in range(SEEDS)]
        return {name: np.mean([trial[name] for trial in trials]) for name in COLUMNS}
    if not (path := Path(f"{stem}.json")).exists():
        found = measure(peers.command(run.who, run.corpus, stem, *run[2:]))
        path.write_text(json.dumps(found | peer_quality(run, stem)))
    return json.loads(path.read_text())


def rows(runs):
    """The first run is the one that the others are compared with."""
    results = {name: result(run) for name, run in runs.items()}
    first = next(iter(results.values()))["seconds"]
    return [[name, *(r[c] for c in COLUMNS), first / r["seconds"]] for name, r in results.items()]


def headline():
    runs = {"fastText": Run("fasttext"), "**gramvec**": Run("gramvec")}
    table(["17M tokens", *HEADER[1:]], rows(runs))


def methods():
    """On 4M tokens. gensim is given its default rate and twice that, since neither always wins."""
    groups = [
        {
            "fastText skip-gram": Run("fasttext"),
            "gensim skip-gram, rate 0.025": Run("gensim"),
            "gensim skip-gram, rate 0.05": Run("gensim-bold"),
            "**gramvec skip-gram**": Run("gramvec"),
        },
        {
            "fastText CBOW": Run("fasttext", method="cbow"),
            "**gramvec CBOW**": Run("gramvec", method="cbow"),
        },
    ]
    smaller = ({name: run._replace(corpus="en-4m") for name, run in g.items()} for g in groups)
    table(["4M tokens", *HEADER[1:]], [row for group in smaller for row in rows(group)])


def wide():
    settings = {"corpus": "en-4m", "dim": 300}
    runs = {"4M tokens, dim 300: fastText": Run("fasttext", **settings)}
    table(HEADER, rows(runs | {"gramvec": Run("gramvec", **settings)}))


def threads():
    """The runs alternate, because the host moves the cores nearer and further apart."""
    runs = {"1 thread": (1, {}), "2 threads": (2, {}), "2 threads, release 0.1.0": (2, released())}
    output = WORK / "threads.gramvec"

    def timed(text, count, environment):
        output.unlink(missing_ok=True)
        return measure([*GRAMVEC, "train", text, "--threads", count, "-o", output], **environment)

    for run in runs.values():
        timed(ROOT / "README.md", *run)  # warms the cache
    trials = {name: [] for name in runs}
    for _ in range(5):
        for name, run in runs.items():
            trials[name].append(timed(corpus("en-17m"), *run))
    seconds = {name: [trial["seconds"] for trial in trials[name]] for name in runs}
    found = []
    for name, times in seconds.items():
        peak = max(trial["peak_mb"] for trial in trials[name])
        ratio = np.median(times) / np.median(seconds["2 threads"])
        found.append([name, np.median(times), min(times), max(times), peak, ratio])
    table(["", "Seconds", "Least", "Most", "Peak MB", "Times as long as 2 threads"], found)


def many_threads():
    """Quality alone: a machine with fewer cores cannot tell their speed."""
    found = [[n, *map(result(Run("gramvec", threads=n)).get, COLUMNS[2:])] for n in (1, 16, 64)]
    table(["Threads", *HEADER[3:-1]], found)
