"""Where the benchmarks find text and evaluation sets, and the corpora that they cut from them."""

import lzma
import os
import random
import re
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


def corpus(name, shuffled=False):
    """The text that every trainer gets: lower-cased, letters only, a paragraph a line."""
    path = WORK / f"{name}{'-shuffled' if shuffled else ''}.txt"
    if not path.exists():
        lines = list(_tokenised(*CORPORA[name]))
        if shuffled:
            random.Random(0).shuffle(lines)
        WORK.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(lines), encoding="utf-8")
    return path


def _tokenised(sources, left):
    for source in sources:
        with lzma.open(DATA / "corpora" / source, "rt", encoding="utf-8") as lines:
            for line in lines:
                tokens = LETTERS.findall(line.lower())[:left]
                left -= len(tokens)
                if tokens:
                    yield " ".join(tokens) + "\n"
                if not left:
                    return
