"""`correct` beside SymSpell on a shop's queries, and what it does to text that is already right."""

import collections
import itertools
import random
import re
import tempfile
import time
from pathlib import Path

from symspellpy import SymSpell

import gramvec
from gramvec.writing.pair_counts import DraftPairs
from gramvec_trainer import train

from .data import DATA, sentence_pairs
from .models import model
from .report import table
from .typos import codespell_typos, dictionary, mistyped

FOLDS = 10
BANDS = (0.3, 0.5, 0.7, 0.9, 0.99, 1.01)  # of confidence
OWN_WEIGHTS = (1, 3000)  # of the shop's counts for SymSpell: as the model has them, and as an equal


def shop_folds():
    """The corrections to train on, and the (typed, corrected) pairs to test on."""
    lines = (DATA / "eval" / "en-shop-queries.tsv").read_text(encoding="utf-8").splitlines()
    queries = [line.split("\t") for line in lines]
    for fold in range(FOLDS):
        texts = [right for i, (_, right) in enumerate(queries) if i % FOLDS != fold]
        yield texts, queries[fold::FOLDS]


def same(a, b):
    return a.lower().split() == b.lower().split()


class Score:
    def __init__(self):
        self.queries = self.mended = self.damaged = self.seconds = 0

    def add(self, correct, queries):
        for typed, _ in queries:  # a new file's pages are mapped as they are first read
            correct(typed)
        started = time.perf_counter()
        answers = [(correct(typed), correct(right)) for typed, right in queries]
        self.seconds += time.perf_counter() - started
        self.queries += len(queries)
        for (mended, kept), (_, right) in zip(answers, queries, strict=True):
            self.mended += same(mended, right)
            self.damaged += not same(kept, right)

    def row(self):
        totals = (100 * self.mended, 100 * self.damaged, 1e6 * self.seconds / 2)
        return [total / self.queries for total in totals]


class Peer:
    """SymSpell with a model's own counts and pairs, and with the options that keep codes."""

    def __init__(self, base):
        self.speller = SymSpell()
        for word, count in zip(base.words, base.tables.lexicon.words.counts.tolist(), strict=True):
            self.speller.create_dictionary_entry(word, count)
        pairs = DraftPairs.of(base.tables, base.words).general
        each = zip(pairs.firsts.tolist(), pairs.seconds.tolist(), pairs.times.tolist(), strict=True)
        self.pairs = {f"{pairs.words[a]} {pairs.words[b]}": round(n) for a, b, n in each}
        self.counts, self.added = dict(self.speller.words), {}
        self.speller.N = base.tables.lexicon.tokens

    def learn(self, lines, weight):
        """Forget the lines before, and count these so many times."""
        for word in self.added:
            if word in self.counts:
                self.speller.words[word] = self.counts[word]
            else:
                self.speller.delete_dictionary_entry(word)
        self.added = collections.Counter(itertools.chain(*lines))
        for word, count in self.added.items():
            self.speller.create_dictionary_entry(word, count * weight)
        bigrams = self.speller.bigrams
        bigrams.clear()
        bigrams.update(self.pairs)
        for line in lines:
            for pair in map(" ".join, itertools.pairwise(line)):
                bigrams[pair] = bigrams.get(pair, 0) + weight
        self.speller.bigram_count_min = min(bigrams.values())

    def correct(self, text, distance):
        options = {"ignore_non_words": True, "ignore_term_with_digits": True}
        return self.speller.lookup_compound(text, distance, split_by_space=True, **options)[0].term


def judged(opened, queries):
    """Each change's confidence, and whether it was right, in the typed and the right queries."""
    for typed, right in queries:
        for text in (typed, right):
            for change in opened.correct(text, threshold=BANDS[0]).changes:
                wanted = rf"(?<!\w){re.escape(change.corrected.lower())}(?!\w)"
                yield change.confidence, text != right and bool(re.search(wanted, right.lower()))


def calibration(changes):
    rows = []
    for low, high in itertools.pairwise(BANDS):
        band = [right for confidence, right in changes if low <= confidence < high]
        rows.append([f"{low} to {min(high, 1)}", len(band), 100 * sum(band) / max(1, len(band))])
    return rows


def shop():
    base, scores, changes = model("default"), collections.defaultdict(Score), []
    peer = Peer(base)
    for texts, queries in shop_folds():
        with tempfile.TemporaryDirectory() as folder:
            grown = train(texts, Path(folder, "m"), from_model=base.path, min_count=1, quiet=True)
            for name, opened in (
                ("**gramvec**", grown),
                ("gramvec, without the shop's text", base),
            ):
                scores[name].add(lambda text, m=opened: m.correct(text).text, queries)
            changes += judged(grown, queries)
            lines = list(map(grown.tokens, texts))
        for weight in OWN_WEIGHTS:
            peer.learn(lines, weight)
            for distance in (1, 2):
                name = f"symspellpy, distance {distance}, the shop's counts × {weight:,}"
                scores[name].add(lambda text, d=distance: peer.correct(text, d), queries)
    header = ["Shop queries", "Mended whole, %", "Correct ones damaged, %", "µs a query"]
    table(header, [[name, *score.row()] for name, score in scores.items()])
    table(["Confidence, shop", "Changes", "Right, %"], calibration(changes))


def sentences(language):
    """Pairs of a sentence with one typo, and the sentence. The English typos are real ones."""
    texts, rng = sorted({pair[0] for pair in sentence_pairs(language, "test")}), random.Random(0)
    typos = collections.defaultdict(list)
    long_words = sorted({w for text in texts for w in text.split() if w.isalpha() and len(w) > 4})
    for wrong, right in (
        codespell_typos() if language == "en" else mistyped(long_words, 0)
    ).items():
        typos[right].append(wrong)
    for text in texts:
        words = text.split(" ")
        if places := [i for i, word in enumerate(words) if word in typos]:
            place = rng.choice(places)
            words[place] = rng.choice(typos[words[place]])
            yield " ".join(words), text


def ordinary_text():
    starter, rows = gramvec.load(), []
    for name, opened, language in (
        ("English, the starter", starter, "en"),
        ("English, 17M tokens", model("default"), "en"),
        ("German", model("german"), "de"),
    ):
        score, words = Score(), dictionary("american-english" if language == "en" else "ngerman")
        score.add(lambda text, m=opened: m.correct(text).text, list(sentences(language)))
        words = random.Random(0).sample(words, 10_000)
        changed = sum(bool(found.changes) for found in opened.correct_batch(words))
        rows.append([name, *score.row(), 100 * changed / len(words)])
    header = ["Sentences", "Mended whole, %", "Correct ones damaged, %", "µs a sentence"]
    table([*header, "Dictionary words changed, %"], rows)
    changes = list(judged(starter, sentences("en")))
    table(["Confidence, the starter", "Changes", "Right, %"], calibration(changes))
