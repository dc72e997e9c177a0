"""The commands on whole files, as whole processes, beside the peers'."""

import csv
import gzip
import json
import lzma
import sys

import pyarrow.parquet

import gramvec

from . import peers
from .data import DATA, ROOT, corpus, in_scratch_folder, paragraphs
from .models import model
from .process import GRAMVEC, measure
from .report import table

LOAD = "from gensim.models import KeyedVectors as K, fasttext as F; import sys; a = sys.argv[1:]; "
PEERS = {  # of each job, given its files
    "import": "F.load_facebook_vectors(a[0]).save(a[1])",
    "import vec": "K.load_word2vec_format(a[0]).save(a[1])",
    "import word2vec": "K.load_word2vec_format(a[0], binary=True).save(a[1])",
    "export vec": "K.load(a[0], mmap='r').save_word2vec_format(a[1])",
    "export word2vec": "K.load(a[0], mmap='r').save_word2vec_format(a[1], binary=True)",
    "export fasttext": "F.save_facebook_model(F.load_facebook_model(a[0]), a[1])",
    "eval": (
        "k = K.load(a[0], mmap='r'); k.evaluate_word_pairs(a[1]); "
        "k.evaluate_word_analogies(a[2], 30000)"
    ),
    "align": (
        "import scipy.linalg as L; x, y = K.load(a[0]), K.load(a[0]); "
        "r = L.orthogonal_procrustes(x.vectors[:20000], y.vectors[:20000])[0].astype('f4'); "
        "x.vectors_vocab, x.vectors_ngrams = x.vectors_vocab @ r, x.vectors_ngrams @ r; "
        "x.save(a[1])"
    ),
    "shrink": (
        "import compress_fasttext as C; k = F.load_facebook_vectors(a[0]); "
        "C.prune_ft_freq(k, 100_000, 100_000, pq=True, qdim=k.vector_size).save(a[1])"
    ),
}


def ours(*arguments, **environment):
    return measure([*GRAMVEC, *arguments], **environment)["seconds"]


def warm(*arguments):
    """The second run, when the kernels are compiled."""
    return [ours(*arguments) for _ in range(2)][1]


def gensim(job, *files):
    return measure([sys.executable, "-c", LOAD + PEERS[job], *files])["seconds"]


def fasttext(command, binary, lines):
    line = f"{peers.fasttext_program()} {command} {binary} < {lines} > /dev/null"
    return measure(["sh", "-c", line])["seconds"]


def jobs_on(binary, characters, work, run):
    """The words of a fastText file, and for each job the peer's name and both times."""
    own, keyed, out, lines = (work / name for name in ("own", "keyed", "out", "lines"))
    found = {}

    def compare(name, peer, theirs, *arguments):
        found[name] = (peer, theirs, run(*arguments))

    compare(
        "`import` of a `.bin`",
        "gensim",
        gensim("import", binary, keyed),
        "import",
        binary,
        "-o",
        own,
    )
    for kind in ("vec", "word2vec", "fasttext"):
        theirs = gensim(f"export {kind}", binary if kind == "fasttext" else keyed, out)
        flags = ["-m", own, "-o", work / kind, "--format", kind]
        compare(f"`export` as `{kind}`", "gensim", theirs, "export", *flags)
    for kind in ("vec", "word2vec"):
        theirs = gensim(f"import {kind}", work / kind, out)
        compare(f"`import` of `{kind}`", "gensim", theirs, "import", work / kind, "-o", out)
    flags = ["-m", own, "--to", own, "-o", out]
    compare("`align`", "gensim and SciPy", gensim("align", keyed, out), "align", *flags)
    sets = [DATA / "eval" / name for name in ("en-men.tsv", "en-analogy-google.txt")]
    compare("`eval`", "gensim", gensim("eval", keyed, *sets), "eval", "-m", own, *sets)
    theirs = gensim("shrink", binary, out)
    compare("`shrink`", "compress-fasttext", theirs, "shrink", "-m", own, "-o", out)
    lines.write_text("king\n")
    for command, theirs in (("vector", "print-word-vectors"), ("neighbors", "nn")):
        seconds = fasttext(theirs, binary, lines)
        compare(f"`{command}` of a word", "fastText", seconds, command, "king", "-m", own)
    lines.write_text("\n".join(paragraphs("en-rest.txt.xz", characters)), encoding="utf-8")
    theirs = fasttext("print-sentence-vectors", binary, lines)
    compare("`embed`", "fastText", theirs, "embed", lines, "-m", own, "-o", work / "out.jsonl")
    return len(gramvec.load(own)), found


@in_scratch_folder
def files(work):
    small = DATA / "models" / "gensim" / "lee_fasttext_new.bin"
    few, on_small = jobs_on(small, 50_000, work, warm)
    many, on_large = jobs_on(peers.trained("fasttext"), 20_000_000, work, ours)
    rows = [[name, *on_small[name], *on_large[name][1:]] for name in on_small]
    sizes = [f"{who}, {size:,} words" for size in (few, many) for who in ("Peer", "gramvec")]
    table(["Seconds", "Peer", *sizes], rows)


@in_scratch_folder
def first_use(work):
    indexed = gramvec.index(["red shoes", "a sofa"], work / "items", model=model("starter")).path
    commands = {
        "`--help`": ["--help"],
        "`neighbors` of a known word": ["neighbors", "king"],
        "Of an unseen one": ["neighbors", "kinglike"],
        "`correct`": ["correct", "teh wrold"],
        "`search`": ["search", "shoes", "-m", indexed],
        "`train` on a page": ["train", ROOT / "README.md", "-o", work / "model"],
    }
    rows = []
    for i, (name, arguments) in enumerate(commands.items()):
        cache = str(work / f"cache-{i}")
        rows.append([name, *(ours(*arguments, GRAMVEC_CACHE=cache) for _ in range(2))])
    table(["Seconds", "With nothing compiled", "After that"], rows)


@in_scratch_folder
def formats(work):
    text = corpus("en-4m").read_bytes()
    texts = text.decode().splitlines()
    (work / "t.txt").write_bytes(text)
    (work / "t.gz").write_bytes(gzip.compress(text, 3))
    (work / "t.xz").write_bytes(lzma.compress(text, preset=1))
    (work / "t.line").write_bytes(text.replace(b"\n", b" "))
    (work / "t.jsonl").write_text("".join(json.dumps({"text": each}) + "\n" for each in texts))
    with (work / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([each] for each in ["text", *texts])
    pyarrow.parquet.write_table(pyarrow.table({"text": texts}), work / "t.parquet")
    prose = {"txt": "Plain", "gz": "gzip", "xz": "xz", "line": "One line"}
    tables = {"jsonl": "JSON Lines", "csv": "CSV", "parquet": "Parquet"}
    training, embedding = ["`train`, 1 epoch"], ["`embed`"]
    for ending in prose | tables:
        source = [work / f"t.{ending}", *["--field", "text"] * (ending in tables)]
        run = warm if ending == "txt" else ours
        training.append(run("train", *source, "-o", work / "model", "--epochs", 1))
        embedding.append(run("embed", *source, "-o", work / "vectors.npy"))
    table(["Seconds for 4M tokens", *prose.values(), *tables.values()], [training, embedding])
