"""The peers' trainers, each as a command for a fresh process, and their models."""

import logging
import subprocess
import sys
import tarfile
from pathlib import Path

from .data import WORK, corpus
from .process import measure

GENSIM = """
import sys, gensim
text, out, alpha, sg, dim, epochs, threads = sys.argv[1:4] + [int(a) for a in sys.argv[4:]]
gensim.models.FastText(
    corpus_file=text, sg=sg, vector_size=dim, window=5, epochs=epochs, negative=5, min_count=5,
    sample=1e-4, alpha=float(alpha), workers=threads, min_n=3, max_n=6,
).wv.save(out)
"""
GENSIM_RATES = {"gensim": 0.025, "gensim-bold": 0.05}


def fasttext_program():
    """fastText at its best: the command-line program, compiled for this CPU."""
    program = WORK / "fasttext"
    if not program.exists():
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-binary=fasttext"]
        subprocess.run([*pip, "-d", WORK, "fasttext==0.9.3"], check=True)
        with tarfile.open(WORK / "fasttext-0.9.3.tar.gz") as archive:
            archive.extractall(WORK, filter="data")
        flags = ["-std=c++17", "-O3", "-funroll-loops", "-march=native", "-DNDEBUG", "-pthread"]
        sources = (WORK / "fasttext-0.9.3" / "src").glob("*.cc")
        subprocess.run(["g++", *flags, *sources, "-o", program], check=True)
    return program


def command(who, corpus_name, stem, method, dim, epochs, threads):
    """Peers read in order, so they get shuffled lines, which is worth two points of similarity."""
    text = corpus(corpus_name, shuffled=True)
    if who in GENSIM_RATES:
        arguments = [
            text,
            f"{stem}.kv",
            GENSIM_RATES[who],
            int(method != "cbow"),
            dim,
            epochs,
            threads,
        ]
        return [sys.executable, "-c", GENSIM, *arguments]
    flags = f"-dim {dim} -ws 5 -epoch {epochs} -neg 5 -minn 3 -maxn 6 -minCount 5 -thread {threads}"
    return [fasttext_program(), method, "-input", text, "-output", stem, *flags.split()]


def load(who, stem):
    """A trained peer's vocabulary, and its function from any word to a vector."""
    if who in GENSIM_RATES:
        from gensim.models import KeyedVectors

        vectors = KeyedVectors.load(f"{stem}.kv")
        return (
            vectors.index_to_key,
            lambda word: vectors[word] if word in vectors else 0 * vectors[0],
        )
    import fasttext

    model = fasttext.load_model(f"{stem}.bin")
    return model.words, model.get_word_vector


def trained(who):
    """The file of fastText's skip-gram model of the 17M-token corpus, or of gensim's copy of it."""
    stem = WORK / "fasttext.en-17m.skipgram.d100.e5.t2"
    binary, copy = (stem.with_name(stem.name + ending) for ending in (".bin", ".kv"))
    if not binary.exists() or not binary.stat().st_size:  # a run that was stopped leaves it empty
        measure(command("fasttext", "en-17m", stem, "skipgram", 100, 5, 2))
    if who == "gensim" and not copy.exists():
        from gensim.models.fasttext import load_facebook_vectors

        load_facebook_vectors(binary).save(str(copy))
    return copy if who == "gensim" else binary


def wordllama():
    """Its wheel holds its weights and its tokeniser, but it looks for them in a cache folder."""
    import wordllama

    logging.disable(logging.INFO)  # it turns on every library's log
    folder = Path(wordllama.__file__).parent
    return wordllama.WordLlama.load(cache_dir=folder, disable_download=True)
