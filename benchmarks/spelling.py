"""Spelling repair of single words beside SymSpell: what it mends, and what it harms."""

import numpy as np
from symspellpy import SymSpell, Verbosity

from gramvec.tools.evaluate import evaluate

from .models import model
from .report import table
from .typos import WIKIPEDIA_TYPOS, dictionary, in_half, mistyped, real_unseen

HEADER = [
    "%",
    "Correction first",
    "Corrected or suggested",
    "Real words replaced",
    "Names replaced",
]


def misspellings(opened):
    """Those that the model lacks, and of which it knows a correction."""
    listed = {}
    for line in WIKIPEDIA_TYPOS.read_text().lower().replace("_", " ").splitlines():
        wrong, right = line.split("\t")
        listed.setdefault(wrong, set()).add(right)
    return {
        w: meant
        for w, meant in listed.items()
        if w not in opened and any(m in opened for m in meant)
    }


def scored_half(opened, listed):
    return [word for word in listed if in_half(word, 1) and word not in opened]


def percent(truths):
    return 100 * float(np.mean(list(truths)))


def ours(opened, typos, real, names):
    nearest = zip(typos.values(), opened.neighbors_batch(list(typos), 1), strict=True)
    named = (found.corrected or found.suggestion for found in opened.lookups(list(typos)))
    return [
        percent(bool(found) and found[0].word in meant for meant, found in nearest),
        percent(word in meant for word, meant in zip(named, typos.values(), strict=True)),
        *(
            percent(f.source == "spelling" for f in opened.lookups(listed))
            for listed in (real, names)
        ),
    ]


def symspell(opened, typos, real, names):
    """With the model's own words and counts. It has no way to leave an unseen word alone."""
    peer = SymSpell()
    for word in opened.words:
        peer.create_dictionary_entry(word, opened.count(word))

    def guess(word):
        return next((found.term for found in peer.lookup(word, Verbosity.TOP)), None)

    mended = percent(guess(wrong) in meant for wrong, meant in typos.items())
    return [mended, mended, *(percent(map(bool, map(guess, w[::5]))) for w in (real, names))]


def calibration(opened, typos, real):
    """Among as many real words as misspellings, by weight."""
    found = [(f, typos[f.word], 1 / len(typos)) for f in opened.lookups(list(typos))]
    found += [(f, (), 1 / len(real)) for f in opened.lookups(real)]
    confidence, right, weight = np.array(
        [(f.confidence or 0, (f.corrected or f.suggestion) in meant, w) for f, meant, w in found]
    ).T
    bands = [(0.5, 0.7), (0.7, 0.85), (0.85, 0.95), (0.95, 1)]
    chosen = [(low <= confidence) & (confidence <= high) for low, high in bands]
    row = [100 * np.average(right[band], weights=weight[band]) for band in chosen]
    table(["`confidence`", *(f"{low} to {high}" for low, high in bands)], [["Right, %", *row]])


def english(opened):
    names = scored_half(opened, real_unseen(opened, 1)[1])
    return opened, misspellings(opened), scored_half(opened, dictionary()), names


def words():
    default, german = english(model("default")), model("german")
    slips = mistyped([word for word in german.words[:8000] if len(word) > 4], seed=1)
    german = (
        german,
        {wrong: {right} for wrong, right in slips.items() if wrong not in german},
        scored_half(german, dictionary("ngerman")[::3]),
        scored_half(german, real_unseen(german, 1, "de.txt.xz")[1]),
    )
    plain = evaluate(default[0], WIKIPEDIA_TYPOS, "ngrams")["unseen_score"]
    rows = [
        ["symspellpy, 17M tokens", *symspell(*default)],
        ["gramvec with `oov=ngrams`", plain, None, 0, 0],
        ["**gramvec, 17M tokens**", *ours(*default)],
        ["1M tokens", *ours(*english(model("million")))],
        ["17M, shrunk to 20,000 words", *ours(*english(model("pruned")))],
        ["The starter", *ours(*english(model("starter")))],
        ["German, generated slips", *ours(*german)],
    ]
    table(HEADER, rows)
    calibration(*default[:3])
