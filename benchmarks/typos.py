"""Misspellings and real unseen words, for fitting spelling repair and for scoring it."""

import collections
import functools
import json
import random
import zlib
from importlib import resources
from pathlib import Path

from .data import DATA, LETTERS, WORK, lines_of

WIKIPEDIA_TYPOS = DATA / "eval" / "en-misspellings-wikipedia.tsv"


@functools.cache
def codespell_typos():
    """codespell's list, less every misspelling that gramvec is scored on."""
    scored = {line.split("\t")[0].lower() for line in WIKIPEDIA_TYPOS.read_text().splitlines()}
    text = resources.files("codespell_lib").joinpath("data/dictionary.txt").read_text()
    pairs = (line.split("->") for line in text.splitlines())
    return {a: b for a, b in pairs if a.isalpha() and b.isalpha() and a not in scored}


def in_half(word, half):
    """One half of all words is for fitting (0), and the other for scoring (1)."""
    return zlib.crc32(word.lower().encode()) % 2 == half


def dictionary(name="american-english"):
    """The plain words of one of Debian's word lists: wamerican, wamerican-large, wngerman."""
    words = Path("/usr/share/dict", name).read_text(encoding="utf-8").split()
    return [word for word in words if word.isalpha() and (word.islower() or "german" in name)]


def mistyped(words, seed):
    """A slip of the finger in each word, for languages with no list of misspellings."""
    rng, slips = random.Random(seed), {}
    for word in words:
        i, other = rng.randrange(1, len(word) - 1), rng.choice(rng.choice(words))
        middle = rng.choice(["", word[i] * 2, other, word[i] + other, None])
        swapped = word[:i] + word[i + 1] + word[i] + word[i + 2 :]
        slips[swapped if middle is None else word[:i] + middle + word[i + 1 :]] = word
    return slips


def real_unseen(model, half, source="en-rest.txt.xz"):
    """Words that other text has three times or more and the model lacks: (common nouns and the
    like, names). One `half` is for fitting and the other for scoring."""
    counts = word_counts(source)
    listed = {*model.words, *codespell_typos(), *WIKIPEDIA_TYPOS.read_text().lower().split()}
    found = [w for w, n in counts.items() if n >= 3 and len(w) > 3 and w.lower() not in listed]
    found = sorted(w for w in found if in_half(w, half))
    names = [w.lower() for w in found if w.istitle() and not counts[w.lower()]]
    return [w for w in found if w.islower()], names


@functools.cache
def word_counts(source):
    if not (path := WORK / f"{source}.counts.json").exists():
        path.write_text(json.dumps(_count_words(source)))
    return collections.Counter(json.loads(path.read_text()))


def _count_words(source):
    counts = collections.Counter()
    for line in lines_of(source):
        counts.update(line.split())
    words = collections.Counter()
    for chunk, count in counts.items():
        for word in LETTERS.findall(chunk):
            words[word] += count
    return words
