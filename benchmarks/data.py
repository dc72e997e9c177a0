"""Where the benchmarks find text and evaluation sets, and the corpora that they cut from them."""

import json
import lzma
import os
import random
import re
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("GRAMVEC_DATA", ROOT.parent / "shared" / "data"))
WORK = Path(os.environ.get("GRAMVEC_BENCH", ROOT / ".bench"))

ENGLISH = ("en-17m.txt.xz", "en-rest.txt.xz")
CORPORA = {  # name: (source files, tokens to keep)
    "en-1m": (ENGLISH[1:], 1_000_000),
    "en-4m": (ENGLISH[1:], 4_000_000),
    "en-17m": (ENGLISH, 17_000_000),
    "en-60m": (ENGLISH, 60_000_000),
    "de-13m": (("de.txt.xz",), 14_000_000),
}
LETTERS = re.compile(r"[^\W\d_]+")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def lines_of(source):
    """Of a corpus as it was written."""
    with lzma.open(DATA / "corpora" / source, "rt", encoding="utf-8") as file:
        yield from file


def paragraphs(source, characters):
    """The first whole lines of a corpus, without their ends."""
    found = []
    for line in lines_of(source):
        if (characters := characters - len(line)) < 0:
            break
        found.append(line.rstrip("\n"))
    return found


def records(name):
    """Of a search set's items or queries."""
    return list(map(json.loads, (DATA / "search" / f"{name}.jsonl").read_bytes().splitlines()))


def sentence_pairs(language, part):
    """The STS benchmark's: two sentences and a score."""
    lines = (DATA / "texts" / f"{language}-stsb-{part}.tsv").read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines]


def corpus(name, shuffled=False):
    """The text that every trainer gets: lower-cased, letters only, a paragraph a line."""
    path = WORK / f"{name}{'-shuffled' if shuffled else ''}.txt"
    if not path.exists():
        lines = list(_tokenised(*CORPORA[name]))
        if shuffled:
            random.Random(0).shuffle(lines)
        path.write_text("".join(lines), encoding="utf-8")
    return path


def _tokenised(sources, left):
    for source in sources:
        for line in lines_of(source):
            tokens = LETTERS.findall(line.lower())[:left]
            left -= len(tokens)
            if tokens:
                yield " ".join(tokens) + "\n"
            if not left:
                return


def in_scratch_folder(benchmark):
    """A decorator: the benchmark is given a folder, which is deleted afterwards."""

    def run():
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            benchmark(Path(folder))

    return run
