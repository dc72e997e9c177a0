"""Finding phrases in numbered text, against texts whose phrases are known."""

import collections
import random
import re

import pytest

from gramvec_trainer.kernels.lines import BREAK
from gramvec_trainer.text import collocations, numbering

PHRASES = {"new york", "new york city", "hard drive", "secretary of state", "red hot chili peppers"}
NEVER = [
    "left, right",
    "up (down)",
    "either/or",
    "north — south",
    "black RARE white",
    "top\nbottom",
]


def phrase_lines(count=4000):
    """Random words with "of" among them, the phrases, their words alone, and false pairs."""
    rng, lines = random.Random(0), []
    alone = ["new", "york", "city", "hard", "drive", "state"]
    for number in range(count):
        items = [f"w{rng.randrange(400)}" for _ in range(10)]
        items += rng.sample(sorted(PHRASES) + NEVER + alone, 1)
        rng.shuffle(items)
        items.insert(rng.randrange(1, len(items)), "of")
        lines.append(" ".join(items).replace("RARE", f"rare{number}") + ".\n")
    return lines


def numbered(lines, scratch, known=(), tokenizer="words", **options):
    blocks = ["".join(lines[i : i + 500]).encode() for i in range(0, len(lines), 500)]
    return numbering.number_words(blocks, tokenizer, lambda _: 5, scratch, known, 50, **options)


def phrases_of(text):
    return {word for word in text.words if " " in word}


def spelt(tokens, words):
    return ["\n" if i == BREAK else words[i] if i < len(words) else i - len(words) for i in tokens]


def test_phrases_are_found_and_cross_nothing(tmp_path):
    assert phrases_of(numbered(phrase_lines(), tmp_path, phrases=True)) == PHRASES


def test_the_words_keep_their_places_and_counts(tmp_path):
    lines = phrase_lines()
    plain, text = numbered(lines, tmp_path), numbered(lines, tmp_path, phrases=True)
    tokens = spelt(text.tokens, text.words)
    assert [word for word in tokens if " " not in word] == spelt(plain.tokens, plain.words)
    assert spelt(text.tokens_with_rare, text.words) == spelt(plain.tokens_with_rare, plain.words)
    counts = dict(zip(text.words, text.counts.tolist(), strict=True))
    assert counts == collections.Counter(word for word in tokens if word != "\n")
    assert list(counts.values()) == sorted(counts.values(), reverse=True)
    written = "".join(lines)
    assert counts["new york city"] == written.count("new york city")
    assert counts["new york"] == written.count("new york") - counts["new york city"]
    place = tokens.index("hard drive")
    assert tokens[place - 1 : place + 2] == ["hard", "hard drive", "drive"]


def test_threads_change_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(numbering, "cpu_count", lambda: 64)
    one, many = (numbered(phrase_lines(), tmp_path, phrases=True, threads=n) for n in (1, 5))
    assert one.digest() == many.digest()


def test_a_small_table_of_runs_keeps_the_frequent_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(collocations, "MAX_RUNS", 2048)
    assert phrases_of(numbered(phrase_lines(), tmp_path, phrases=True)) == PHRASES


def test_known_phrases_are_kept_however_rare_and_no_others_sought(tmp_path):
    known = ["ice", "cream", "ice cream", "left right", "absent words"]
    text = numbered([*phrase_lines(), "w1 ice cream\n"], tmp_path, known)
    assert phrases_of(text) == {"ice cream"}


def test_punctuation_that_stays_in_the_tokens_is_in_no_phrase(tmp_path):
    lines = [line.replace(".", " .") for line in phrase_lines()]
    found = phrases_of(numbered(lines, tmp_path, tokenizer="whitespace", phrases=True))
    assert found == PHRASES


def test_lines_that_all_end_alike(tmp_path):
    lines = [" ".join(re.findall(r"\w+", line)) + " end\n" for line in phrase_lines()]
    assert {"hard drive", "new york city"} <= phrases_of(numbered(lines, tmp_path, phrases=True))


@pytest.mark.parametrize("line", ["a\n", "a a a a a a a a a a\n", "😀 😀\n", "a, b\n"])
def test_texts_with_nothing_to_find(tmp_path, line):
    assert not phrases_of(numbered([line] * 20, tmp_path, phrases=True))
