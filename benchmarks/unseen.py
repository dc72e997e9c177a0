"""How good the vectors of unseen words are, beside fastText's.

A reference model without n-grams has read far more text. A model's unit vectors are mapped onto
its, centred, by least squares over the commonest words. The score is the mean cosine on the words
that the model lacks and the reference knows well. Examples are the first sentences that use a word
in the text that only the reference has read.
"""

import collections

import numpy as np

from gramvec.store.matrices import unit
from gramvec_trainer import train

from . import peers
from .data import DATA, LETTERS, SENTENCE_END, lines_of
from .models import made, model
from .report import table
from .scores import spearman
from .typos import dictionary

ANCHORS, WELL_KNOWN = 20_000, 25
ENDINGS = ("less", "ly", "er")
GERMAN_ENDINGS = ("los", "lich", "er")
EXAMPLES = 4
GERMAN_SHARE = 17 / 60  # of the reference's text that the model reads, as in English
AS_IN_ENGLISH = {"min_count": 5, "epochs": 5, "quiet": True}  # a smaller text has other defaults


class Yardstick:
    """`vectors` is a model's function from words to rows, with zeros for no vector."""

    def __init__(self, reference, vocabulary, vectors, words=None):
        known = set(vocabulary)
        anchors = [word for word in vocabulary[:ANCHORS] if word in reference]
        ours, theirs = unit(vectors(anchors)), reference.vectors(anchors, normalize=True)
        self._centre, their_centre = ours.mean(axis=0), theirs.mean(axis=0)
        self._map = np.linalg.lstsq(ours - self._centre, theirs - their_centre)[0]
        lacking = (word for word in reference.words if word.isalpha() and word not in known)
        self.words = words or [word for word in lacking if reference.count(word) >= WELL_KNOWN]
        self._truth = unit(reference.vectors(self.words, normalize=True) - their_centre)

    def cosines(self, rows):
        """For a row for each of `words`."""
        mapped = unit((unit(rows) - self._centre) @ self._map)
        return np.vecdot(mapped, self._truth) * rows.any(axis=1)


def derived_words(vocabulary, words=None, endings=ENDINGS):
    """A dictionary's words that are a known word and an ending, and are not known themselves."""
    known = set(vocabulary)
    pairs = ((word, word.removesuffix(end)) for word in words or dictionary() for end in endings)
    return {w: stem for w, stem in pairs if stem in known and len(stem) > 2 and w not in known}


def stems_found(vocabulary, vectors, derived):
    """The percentage of derived words with their stem among their first three neighbours."""
    units, ranks = unit(vectors(vocabulary)), {word: i for i, word in enumerate(vocabulary)}
    derived, found = {word: stem for word, stem in derived.items() if stem in ranks}, 0
    words = list(derived)
    for start in range(0, len(words), 200):
        batch = words[start : start + 200]
        rows = vectors(batch)
        scores = rows @ units.T
        of_stems = scores[np.arange(len(batch)), [ranks[derived[word]] for word in batch]]
        found += np.sum(((scores > of_stems[:, None]).sum(axis=1) < 3) & rows.any(axis=1))
    return 100 * found / len(derived)


def unseen_pairs(name, opened):
    lines = (DATA / "eval" / name).read_text(encoding="utf-8").lower().splitlines()
    pairs = [line.split("\t") for line in lines if not line.startswith("#")]
    return [(a, b, float(score)) for a, b, score in pairs if a not in opened or b not in opened]


def find_examples(opened, words, lines):
    """The first sentences that use each word, for the words that have enough."""
    wanted, found = set(words), collections.defaultdict(dict)
    for line in lines:
        if not wanted.isdisjoint(LETTERS.findall(line.casefold())):
            for sentence in SENTENCE_END.split(line):
                tokens = opened.tokens(sentence)
                for word in wanted.intersection(tokens) if len(tokens) > 5 else ():
                    found[word][sentence] = None
                    if len(found[word]) == EXAMPLES:
                        wanted.remove(word)
    return {word: list(found[word]) for word in words if word not in wanted}


def trained(name, lines, **options):
    return made(name, lambda path: train(lines, path, **AS_IN_ENGLISH | options))


def fasttext_contender():
    """Its vocabulary and its function from words to rows."""
    vocabulary, vector = peers.load("fasttext", peers.trained("fasttext").with_suffix(""))
    return vocabulary, lambda words: np.array([vector(word) for word in words])


def compare(opened, reference, later_lines, derived, pair_files, peer=None):
    """Everybody is scored on the words that `opened` lacks."""
    contenders = {"fastText": peer} if peer else {}
    for name, oov in (("`oov=ngrams`", "ngrams"), ("gramvec", None)):
        contenders[name] = (
            opened.words,
            lambda words, oov=oov: opened.vectors(words, oov=oov, missing="zeros"),
        )
    yardstick = Yardstick(reference, *contenders["gramvec"])
    words = yardstick.words
    sources = [found.source for found in opened.lookups(words, oov="parts")]
    never_seen = [word for word, source in zip(words, sources, strict=True) if source != "rare"]
    examples = find_examples(opened, never_seen, later_lines)
    has_examples = np.isin(words, list(examples))
    pairs = [pair for name in pair_files for pair in unseen_pairs(name, opened)]

    columns = []
    for name, (vocabulary, vectors) in contenders.items():
        own = Yardstick(reference, vocabulary, vectors, words)
        rows = vectors(words)
        outside = own.cosines(rows).mean()
        if name == "gramvec":  # the others cannot take examples
            rows[has_examples] = [opened.vector(w, examples=texts) for w, texts in examples.items()]
        told = own.cosines(rows)[has_examples].mean()
        stems = stems_found(vocabulary, vectors, derived)
        columns.append([float(outside), float(told), stems, spearman(vectors, pairs)])
    names = [
        f"Words outside the vocabulary ({len(words):,}), cosine",
        f"Words that the text never had ({len(examples):,}), given four examples, cosine",
        f"Derived words ({len(derived):,}) with their stem in the first three, %",
        f"Pairs with an unseen word ({len(pairs):,}), Spearman",
    ]
    return ["", *contenders], zip(names, *columns, strict=True)


def english():
    opened, later = model("default"), lines_of("en-rest.txt.xz")
    derived, peer = derived_words(opened.words), fasttext_contender()
    table(*compare(opened, model("reference"), later, derived, ["en-rw.tsv"], peer))


def german():
    lines = list(lines_of("de.txt.xz"))
    cut = int(GERMAN_SHARE * len(lines))
    opened, reference = (
        trained("german-part", lines[:cut]),
        trained("german-reference", lines, maxn=0),
    )
    words = [word.casefold() for word in dictionary("ngerman")]
    derived = derived_words(opened.words, words, GERMAN_ENDINGS)
    table(*compare(opened, reference, lines[cut:], derived, ["de-gur350.tsv", "de-zg222.tsv"]))
