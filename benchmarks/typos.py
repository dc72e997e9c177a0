"""Misspellings and real unseen words, for fitting spelling repair and for scoring it."""

import collections
import functools
import lzma
import zlib
from importlib import resources

from .data import DATA, LETTERS

WIKIPEDIA_TYPOS = DATA / "eval" / "en-misspellings-wikipedia.tsv"


@functools.cache
def codespell_typos():
    """codespell's list, less every misspelling that gramvec is scored on."""
    scored = {line.split("\t")[0].lower() for line in WIKIPEDIA_TYPOS.read_text().splitlines()}
    text = resources.files("codespell_lib").joinpath("data/dictionary.txt").read_text()
    pairs = (line.split("->") for line in text.splitlines())
    return {a: b for a, b in pairs if a.isalpha() and b.isalpha() and a not in scored}


def real_unseen(model, half, source="en-rest.txt.xz"):
    """Words that other text has three times or more and the model lacks: (common nouns and the
    like, names). One `half` is for fitting and the other for scoring."""
    counts = _counts(source)
    listed = {*model.words, *codespell_typos(), *WIKIPEDIA_TYPOS.read_text().lower().split()}
    found = [w for w, n in counts.items() if n >= 3 and len(w) > 3 and w.lower() not in listed]
    found = sorted(w for w in found if zlib.crc32(w.lower().encode()) % 2 == half)
    names = [w.lower() for w in found if w.istitle() and not counts[w.lower()]]
    return [w for w in found if w.islower()], names


@functools.cache
def _counts(source):
    counts = collections.Counter()
    with lzma.open(DATA / "corpora" / source, "rt", encoding="utf-8") as file:
        while lines := file.readlines(1 << 24):
            counts.update("".join(lines).split())
    words = collections.Counter()
    for chunk, count in counts.items():
        for word in LETTERS.findall(chunk):
            words[word] += count
    return words
