"""What shrinking, continued training, alignment, folding and fitting do to quality, and how the
ways of pooling a text compare."""

import itertools
import lzma
import re
import sysconfig
import tempfile
from pathlib import Path

import numpy as np

import gramvec
from gramvec.compat import export_model, import_model
from gramvec.store.matrices import unit
from gramvec.tools.alignment import align
from gramvec.tools.evaluate import evaluate
from gramvec.tools.shrinking import shrink
from gramvec.writing.fitting import mean_cosine
from gramvec_trainer import train

from . import peers
from .data import DATA, corpus
from .models import model
from .report import table
from .training import pair_files, quality
from .typos import WIKIPEDIA_TYPOS, real_unseen


def similarity(opened):
    return f"{quality(opened, 'en')['similarity']:.2f}"


def shrinking(work):
    import compress_fasttext
    from gensim.models.fasttext import load_facebook_vectors

    small, binary, rows = model("small"), peers.trained("fasttext"), []
    unseen = real_unseen(small, half=1)[0]
    import_model(binary, work / "imported", quiet=True)
    imported = gramvec.load(work / "imported")

    def row(name, source, opened):
        cosine = mean_cosine(
            *(m.vectors(unseen, oov="ngrams", missing="zeros") for m in (source, opened))
        )
        typos = evaluate(opened, WIKIPEDIA_TYPOS)["unseen_score"]
        rows.append([name, opened.info()["bytes"] / 1e6, similarity(opened), typos, cosine])

    for name, source, settings in (
        ("gramvec's model", small, [{}, {"max_ngrams": 30_000}]),
        ("fastText's, imported", imported, [{}]),
    ):
        row(name, source, source)
        for options in settings:
            shrink(source, work / "shrunk", **options)
            flags = "".join(f" --max-ngrams {n}" for n in options.values())
            row(f"… after `shrink{flags}`", source, gramvec.load(work / "shrunk"))
    peer = compress_fasttext.prune_ft_freq(load_facebook_vectors(binary), 100_000, 160_000, pq=True)
    peer.save(str(work / "compressed"))
    words = [w for p in pair_files("en") for line in p.open() for w in line.lower().split("\t")[:2]]
    with (work / "peer.vec").open("w") as file:
        for word in dict.fromkeys(imported.words[:30_000] + words):
            print(word, *peer[word], file=file)
    import_model(work / "peer.vec", work / "peer", quiet=True)
    size = sum(path.stat().st_size for path in work.glob("compressed*")) / 1e6
    cosine = mean_cosine(imported.vectors(unseen), np.array([peer[word] for word in unseen]))
    rows.append(
        ["… after compress-fasttext", size, similarity(gramvec.load(work / "peer")), None, cosine]
    )
    table(["", "MB", "Similarity", "Typos", "Cosine of unseen words"], rows)


def growing(work):
    """The other field is Python: the prose of the standard library's docstrings and comments."""
    small, library = model("small"), Path(sysconfig.get_path("stdlib"))
    sources = (
        p for p in sorted(library.rglob("*.py")) if not {"site-packages", "test"} & set(p.parts)
    )
    pattern = re.compile(r'"""(.*?)"""|((?:#[^\n]*\n\s*)+)', re.S)
    texts = [
        " ".join("".join(m).split())
        for p in sources
        for m in pattern.findall(p.read_text(errors="ignore"))
    ]
    grown = train(texts, work / "grown", from_model=small.path, quiet=True)
    print(sum(len(text.split()) for text in texts), "tokens;", grown.info()["origin"]["growth"])
    print("similarity", similarity(small), "->", similarity(grown))
    for word in ("traceback", "asyncio", "kwargs", "tarfile", "stdout"):
        print(word, word in small, [neighbor.word for neighbor in grown.neighbors(word, 5)])
    retrained = train(corpus("en-4m"), work / "retrained", quiet=True)
    print("aligning a model of other text:", align(retrained, small, work / "aligned"))
    print("folding:", export_model(small, work / "folded", "fasttext"))
    export_model(small, work / "vec", "word2vec")
    print(
        "fitting:", import_model(work / "vec", work / "fitted", fit_ngrams=True, quiet=True), "\n"
    )


def pooling():
    """How often the first half of an unseen paragraph finds its second half, among 5,000."""
    small = model("small")
    with lzma.open(DATA / "corpora" / "en-rest.txt.xz", "rt", encoding="utf-8") as file:
        texts = [
            words
            for line in itertools.islice(file, 0, 100_000, 10)
            if len(words := line.split()) >= 40
        ]
    halves = [[" ".join(words[i : i + 20]) for words in texts[:5000]] for i in (0, 20)]

    def plain(half):
        return unit(np.array([small.vectors(t.split(), missing="zeros").sum(axis=0) for t in half]))

    rows = []
    for name, pool in (
        ("`weighted`", small.embed),
        (
            "`fasttext`: the mean of unit vectors",
            lambda half: small.embed(half, pooling="fasttext"),
        ),
        ("The plain mean", plain),
    ):
        a, b = (np.nan_to_num(pool(half)) for half in halves)
        rows.append([name, 100 * np.mean((a @ b.T).argmax(axis=1) == np.arange(len(a)))])
    table(["Pooling", "Found first, %"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        growing(Path(folder))
        pooling()
        shrinking(Path(folder))
