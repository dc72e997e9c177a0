"""Every other feature, from Python and from the shell, on a small and a large input."""

import collections
import csv
import gzip
import itertools
import json
import lzma
import shutil
import sys
import tempfile
from pathlib import Path

import fasttext
import pyarrow.parquet
import threadpoolctl
from gensim.models import KeyedVectors

import gramvec

from . import peers
from .data import DATA, corpus
from .models import mixed_words, model
from .process import GRAMVEC, measure
from .report import best_time, table

HEADER = ["Peer", "Peer's", "gramvec", "Times as fast"]
LOAD = "from gensim.models import KeyedVectors as K, fasttext as F; import sys; a = sys.argv[1:]; "
PROCRUSTES = (
    "import scipy.linalg as L; x, y = K.load(a[0]), K.load(a[0]); "
    "r = L.orthogonal_procrustes(x.vectors[:20000], y.vectors[:20000])[0].astype('f4'); "
    "x.vectors_vocab, x.vectors_ngrams = x.vectors_vocab @ r, x.vectors_ngrams @ r; x.save(a[1])"
)
COMPRESS = (
    "import compress_fasttext as C; "
    "C.prune_ft_freq(F.load_facebook_vectors(a[0]), 100_000, 100_000, pq=True).save(a[1])"
)


def ours(*arguments, **environment):
    return measure([*GRAMVEC, *arguments], **environment)["seconds"]


def gensim(code, *arguments):
    return measure([sys.executable, "-c", LOAD + code, *arguments])["seconds"]


def shell(line):
    return measure(["sh", "-c", line])["seconds"]


def with_ratios(rows):
    return [[name, peer, theirs, own, theirs and theirs / own] for name, peer, theirs, own in rows]


def paragraphs(count):
    with lzma.open(DATA / "corpora" / "en-rest.txt.xz", "rt", encoding="utf-8") as file:
        return [line.strip() for line in itertools.islice(file, count)]


def from_python():
    small, texts = model("small"), paragraphs(2000)
    keyed = KeyedVectors.load(str(peers.trained("gensim")))
    native, words = fasttext.load_model(str(peers.trained("fasttext"))), mixed_words(small, 600)
    threes = [words[i : i + 3] for i in range(0, 600, 3)]
    titles = [" ".join(text.split()[:5]) for text in texts]
    cases = [
        ("`vector`, known word", "fastText", words[::2], native.get_word_vector, small.vector),
        (
            "`similarity`",
            "gensim",
            threes,
            lambda w: keyed.similarity(*w[:2]),
            lambda w: small.similarity(*w[:2]),
        ),
        (
            "`embed`, five words",
            "fastText",
            titles,
            native.get_sentence_vector,
            lambda t: small.embed([t]),
        ),
        (
            "`embed`, 2,000 paragraphs",
            "fastText",
            [texts],
            lambda ts: [*map(native.get_sentence_vector, ts)],
            small.embed,
        ),
        (
            "`neighbors`, k = 1,000",
            "gensim",
            words[:100],
            lambda w: keyed.most_similar(w, topn=1000),
            lambda w: small.neighbors(w, 1000),
        ),
        (
            "`neighbors`, filtered",
            "gensim, unfiltered",
            words,
            keyed.most_similar,
            lambda w: small.neighbors(w, min_count=50, exclude_variants=True),
        ),
        (
            "`neighbors`, `among` 300",
            "gensim",
            words[:20],
            lambda w: keyed.cosine_similarities(keyed[w], keyed[words[:300]]),
            lambda w: small.neighbors(w, among=words[:300]),
        ),
        (
            "`neighbors_batch`, 600 words",
            "gensim",
            [words],
            lambda ws: [*map(keyed.most_similar, ws)],
            small.neighbors_batch,
        ),
        (
            "An analogy",
            "gensim",
            threes,
            lambda w: keyed.most_similar(w[:2], w[2:]),
            lambda w: small.neighbors(positive=w[:2], negative=w[2:]),
        ),
    ]
    rows = []
    for name, peer, items, *calls in cases:
        seconds = (
            best_time(lambda c=call, i=items: collections.deque(map(c, i), 0), 3) for call in calls
        )
        rows.append([name, peer, *(1e6 * s / len(items) for s in seconds)])
    table(["From Python, µs", *HEADER], with_ratios(rows))


def newcomer(work):
    program, binary, small = (
        peers.fasttext_program(),
        peers.trained("fasttext"),
        model("small").path,
    )
    rows = [
        ["`gramvec --help`", "", None, min(ours("--help") for _ in range(5))],
        [
            "`vector`",
            "fastText",
            shell(f"echo king | {program} print-word-vectors {binary}"),
            ours("vector", "king", "-m", small),
        ],
        [
            "`neighbors`",
            "fastText",
            shell(f"echo king | {program} nn {binary}"),
            ours("neighbors", "king", "-m", small),
        ],
        [
            "`neighbors`, nothing compiled",
            "",
            None,
            ours("neighbors", "king", GRAMVEC_CACHE=str(work / "a")),
        ],
        [
            "`train` on a page, nothing compiled",
            "",
            None,
            ours("train", __file__, "-o", work / "m", GRAMVEC_CACHE=str(work / "b")),
        ],
    ]
    table(["From the shell, seconds", *HEADER], with_ratios(rows))


def files(work, size, binary, lines):
    program, own, out, rows = peers.fasttext_program(), work / "own.gramvec", work / "out", []

    def compare(name, peer, theirs, *arguments):
        rows.append([f"`{name}`", peer, theirs, ours(*arguments)])

    ours("import", binary, "-o", own)
    compare(
        "import` of a `.bin",
        "gensim",
        gensim("F.load_facebook_vectors(a[0]).save(a[1])", binary, work / "kv"),
        "import",
        binary,
        "-o",
        own,
    )
    for kind, flag in (("vec", False), ("word2vec", True)):
        theirs = gensim(
            f"K.load(a[0], mmap='r').save_word2vec_format(a[1], binary={flag})", work / "kv", out
        )
        compare(
            f"export --format {kind}",
            "gensim",
            theirs,
            "export",
            "-m",
            own,
            "-o",
            work / kind,
            "--format",
            kind,
        )
        theirs = gensim(f"K.load_word2vec_format(a[0], binary={flag}).save(a[1])", work / kind, out)
        compare(f"import` of that `{kind}", "gensim", theirs, "import", work / kind, "-o", out)
    theirs = gensim("F.save_facebook_model(F.load_facebook_model(a[0]), a[1])", binary, out)
    compare(
        "export --format fasttext",
        "gensim",
        theirs,
        "export",
        "-m",
        own,
        "-o",
        out,
        "--format",
        "fasttext",
    )
    compare(
        "align",
        "gensim and SciPy",
        gensim(PROCRUSTES, work / "kv", out),
        "align",
        "-m",
        own,
        "--to",
        own,
        "-o",
        out,
    )
    sets = [DATA / "eval" / name for name in ("en-men.tsv", "en-analogy-google.txt")]
    code = "k = K.load(a[0], mmap='r'); k.evaluate_word_pairs(a[1]); "
    code += "k.evaluate_word_analogies(a[2], 30000)"
    compare("eval", "gensim", gensim(code, work / "kv", *sets), "eval", "-m", own, *sets)
    (work / "texts").write_text("\n".join(paragraphs(lines)), encoding="utf-8")
    theirs = shell(f"{program} print-sentence-vectors {binary} < {work}/texts > {out}")
    compare(
        f"embed` of {lines:,} paragraphs to `jsonl",
        "fastText",
        theirs,
        "embed",
        work / "texts",
        "-m",
        own,
        "-o",
        work / "v.jsonl",
    )
    theirs = gensim(COMPRESS, binary, out) if size == "large" else None
    compare("shrink", "compress-fasttext", theirs, "shrink", "-m", own, "-o", work / "shrunk")
    table(
        [f"A {size} model ({len(gramvec.load(own)):,} words), seconds", *HEADER], with_ratios(rows)
    )


def formats(work):
    texts = corpus("en-4m").read_text(encoding="utf-8").splitlines()
    shutil.copy(corpus("en-4m"), work / "t.txt")
    (work / "t.txt.gz").write_bytes(gzip.compress((work / "t.txt").read_bytes(), 3))
    (work / "t.txt.xz").write_bytes(lzma.compress((work / "t.txt").read_bytes(), preset=1))
    (work / "t.line").write_text(" ".join(texts), encoding="utf-8")
    (work / "t.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    with (work / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([text] for text in ["text", *texts])
    pyarrow.parquet.write_table(pyarrow.table({"text": texts}), work / "t.parquet")
    names = ["txt", "txt.gz", "txt.xz", "line", "jsonl", "csv", "parquet"]
    flags = [["--field", "text"] * (i > 3) for i in range(len(names))]
    row = [
        ours("train", work / f"t.{n}", "-o", work / "m", "--epochs", 1, *f)
        for n, f in zip(names, flags, strict=True)
    ]
    table(["4M tokens, 1 epoch", *names], [["Seconds", *row]])


def main():
    with threadpoolctl.threadpool_limits(1):
        from_python()
    with tempfile.TemporaryDirectory() as folder:
        newcomer(Path(folder))
        files(Path(folder), "small", DATA / "models" / "gensim" / "lee_fasttext_new.bin", 100)
        files(Path(folder), "large", peers.trained("fasttext"), 50_000)
        formats(Path(folder))


if __name__ == "__main__":
    main()
