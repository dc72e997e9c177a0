"""Phrases beside gensim's: how fast they are found, which, and how good the vectors are.

The answers come from the corpus itself: its articles' titles, and the abbreviations that it defines
as in "United Nations (UN)". gensim gets our tokens, cut at punctuation, and its list of English
connector words. Its joined text is trained by gramvec, so that only the phrases differ.
"""

import collections
import functools
import itertools
import re
import tempfile
import time
from pathlib import Path

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases

from gramvec.query.tokenizing import tokenize_bytes
from gramvec.text.tokens import PAUSE, tokenize
from gramvec_trainer import train

from .data import lines_of
from .encoding import as_written, encode
from .report import table
from .scores import similarity

OFTEN = 20  # uses of a title or an abbreviated name, for it to count
GENSIM = {
    "gensim, defaults": {},
    "gensim, NPMI as ours": {"scoring": "npmi", "threshold": 0.35, "min_count": 11},
}
TRAINED = "gensim, NPMI as ours"

_DEFINITION = re.compile(r"\b([A-Z][a-z]+(?: (?:of |and |for )?[A-Z][a-z]+){1,3}) \(([A-Z]{2,4})\)")


def clauses(path):
    """The text's tokens, a list for each clause, and an empty one after each line."""
    for line in tokenize_bytes(path.read_bytes(), "words", pauses=True).decode().split("\n"):
        yield from filter(None, map(str.split, f" {line} ".split(f" {PAUSE} ")))
        yield []


def titles():
    lines = lines_of("en.articles.tsv.xz")
    names = {tokenize(line.split("\t")[2].strip(), "words", pauses=True) for line in lines}
    return {name for name in names if " " in name and PAUSE not in name.split()}


def abbreviations(path):
    found = _DEFINITION.findall(path.read_text("utf-8"))
    fitting = (pair for pair in found if "".join(filter(str.isupper, pair[0])) == pair[1])
    return {name.lower(): short.lower() for name, short in fitting}


def often_used(names, text):
    by_start, counts = collections.defaultdict(list), collections.Counter()
    for words in map(str.split, names):
        by_start[words[0], words[1]].append(words)
    for clause in text:
        for i, start in enumerate(itertools.pairwise(clause)):
            for words in by_start.get(start, ()):
                counts[" ".join(words)] += clause[i : i + len(words)] == words
    return {name for name, count in counts.items() if count >= OFTEN}


def by_gensim(text, options):
    """Two passes, as its manual has it for phrases of more than two words."""
    for _ in range(2):
        model = Phrases(text, delimiter=" ", connector_words=ENGLISH_CONNECTOR_WORDS, **options)
        frozen = model.freeze()
        text = [frozen[clause] for clause in text]
    return text


def cpu_seconds(call):
    started = time.process_time()
    return call(), time.process_time() - started


def abbreviation_score(model, names, joint):
    """How often the abbreviation is among the 10 words nearest to the name."""
    words = [word for word in model.words if joint not in word]
    places, matrix = {word: i for i, word in enumerate(words)}, model.vectors(words, normalize=True)
    hits = 0
    for name, short in names.items():
        whole = name.replace(" ", joint)
        parts = [whole] if whole in model else name.split()
        scores = matrix @ model.vectors(parts, normalize=True, missing="zeros").mean(axis=0)
        scores[[places[word] for word in name.split() if word in places]] = -1
        hits += short in places and (scores > scores[places[short]]).sum() < 10
    return 100 * hits / len(names)


def vectors_table(path, joined, names):
    with tempfile.TemporaryDirectory() as folder:
        theirs = Path(folder, "joined.txt")
        with theirs.open("w", encoding="utf-8") as file:
            for clause in joined:
                file.write("".join(f"{word.replace(' ', '+')} " for word in clause) or "\n")
        runs = {
            "No phrases: the mean of the words": (path, {}, " "),
            "gramvec --phrases": (path, {"phrases": True}, " "),
            TRAINED: (theirs, {"tokenizer": "whitespace"}, "+"),
        }
        rows = []
        for label, (corpus, options, joint) in runs.items():
            call = functools.partial(train, corpus, Path(folder, "model"), quiet=True, threads=1)
            model, seconds = cpu_seconds(functools.partial(call, **options))
            if not rows:
                names = {name: short for name, short in names.items() if short in model}
            rows.append(
                [label, seconds, similarity(model), abbreviation_score(model, names, joint)]
            )
    table(["", "CPU seconds", "Similarity", f"% of {len(names)} abbreviations in first 10"], rows)


def beside_gensim():
    path = as_written("en-17m")
    text, defined = list(clauses(path)), abbreviations(path)
    used = often_used(titles() | set(defined), text)
    wanted = titles() & used

    def row(label, seconds, words):
        found = {word for word in words if " " in word}
        return [label, seconds, len(found), 100 * len(found & wanted) / len(wanted)]

    encode(Path(__file__), 1, phrases=True)  # compiles
    ours, seconds = cpu_seconds(lambda: encode(path, 1, phrases=True))
    rows = [row("gramvec, with reading and tokenising", seconds, ours.words)]
    for label, options in GENSIM.items():
        joined, seconds = cpu_seconds(functools.partial(by_gensim, text, options))
        counts = collections.Counter(word for clause in joined for word in clause)
        rows.append(row(label, seconds, (word for word, count in counts.items() if count >= 5)))
    table(["", "CPU seconds", "Phrases", f"% of {len(wanted)} titles found"], rows)
    vectors_table(path, joined, {name: defined[name] for name in used & set(defined)})
