"""Choose what the starter model learns from an encyclopaedia: its everyday words, and short texts
that use them. An everyday word turns up in many places, and in lower case, unlike a name.

    python starter/choose_text.py FOLDER CORPUS...

writes FOLDER/words.txt and FOLDER/texts.txt.
"""

import collections
import heapq
import re
import string
import sys
import zlib
from pathlib import Path

from gramvec.files.progress import Reporter
from gramvec.files.read_options import ReadOptions
from gramvec.text.tokens import tokenize
from gramvec_trainer.corpus import Corpus
from gramvec_trainer.distilling.spans import spans

WORDS = 53_000
TEXTS = 100_000
PASSAGE_LINES = 200
LOWER_CASE_WORTH = 6  # of a use in lower case, where any other is worth 1
LEAST_COUNT = 10  # of a word that draws texts
SPOKEN_WORTH = 50  # users embed questions and messages, of which an encyclopaedia has few
SPOKEN = re.compile(r"\b(?:[Yy]our?|[Mm]y|me|I'm|I (?:am|was|have|do|did|can|want|think)\w*)\b|\?")
MARKS = string.punctuation + "“”‘’"


def everyday_words(blocks: list[bytes]) -> list[str]:
    """Those that most passages have. A term of art is used often, but in few places."""
    passages = collections.Counter[str]()
    for block in blocks:
        lines = block.decode().split("\n")
        for start in range(0, len(lines), PASSAGE_LINES):
            passages.update(set(" ".join(lines[start : start + PASSAGE_LINES]).split()))
    worth = collections.Counter[str]()
    for chunk, count in passages.items():
        for word in tokenize(chunk, "words").split():
            plain = word.isascii() and word.replace("'", "").isalpha() and not word.endswith("'s")
            worth[word] += count * (LOWER_CASE_WORTH if plain and chunk.islower() else 1)
    return sorted(worth, key=lambda word: (-worth[word], word))[:WORDS]


def everyday_texts(blocks: list[bytes]) -> list[str]:
    """A sample that favours the less common everyday words, so that each is in several texts."""
    chunks = collections.Counter[str]()  # what stands between spaces, as it is written
    for block in blocks:
        chunks.update(block.decode().split())
    counts = collections.Counter[str]()
    for chunk, count in chunks.items():
        if chunk.islower() and chunk.isascii():
            counts[chunk.strip(MARKS)] += count
    draws = {
        chunk: (count + 300) ** -0.75
        for chunk in chunks
        if (count := counts[chunk.strip(MARKS)]) >= LEAST_COUNT
    }

    def priority(text: str) -> float:
        words = text.split()
        everyday = [draws[word] for word in words if word in draws]
        if len(everyday) < 3:
            return 0
        weight = sum(everyday) / len(words) * (len(everyday) / len(words)) ** 2
        if SPOKEN.search(text):
            weight *= SPOKEN_WORTH
        return weight / (1 + zlib.crc32(text.encode()))  # the hash stands for a random number

    return heapq.nlargest(TEXTS, spans(blocks), key=priority)


def main(folder: Path, files: list[Path]) -> None:
    blocks = list(Corpus(files, ReadOptions(), Reporter()).blocks())
    for name, lines in (("words", everyday_words(blocks)), ("texts", everyday_texts(blocks))):
        (folder / f"{name}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(name) for name in sys.argv[2:]])
