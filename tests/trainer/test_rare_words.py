"""Words under --min-count get vectors from their contexts."""

import json
import random

import numpy as np
import pytest
from support import data, topic_stems, topic_text, unit

from gramvec import NoVector
from gramvec_trainer.rare_words import learning

TOPICS = topic_stems()


def uses(word, topic, times):
    rng = random.Random(word)
    return [f"{' '.join(rng.sample(TOPICS[topic][:6], 4))} {word}" for _ in range(times)]


def code_lines():
    """Code i is used with topic i, one to four times."""
    return [line for i in range(12) for line in uses(f"x{i}-47", i, 1 + i % 4)]


@pytest.fixture
def learn(quick):
    def with_codes(lines=None, name="m", **options):
        text = topic_text(3000).splitlines() + (code_lines() if lines is None else lines)
        return quick(text, name, **{"min_count": 5, "epochs": 3} | options)

    return with_codes


def topic_of(model, word):
    nearest = model.neighbors(word, 1, oov="full")[0].word[:7]
    return next(i for i, topic in enumerate(TOPICS) if nearest in topic)


@pytest.mark.parametrize("options", [{}, {"maxn": 0}, {"method": "svd"}, {"method": "cbow"}])
def test_codes_find_the_words_that_they_were_used_with(learn, options):
    model = learn(**options)
    for i in range(12):
        found = model.lookup(f"X{i}-47", oov="full")
        assert (found.source, found.seen, found.in_vocab) == ("rare", 1 + i % 4, False)
        assert topic_of(model, f"x{i}-47") == i
    assert not any("47" in word for word in model.words)


def test_without_ngrams_rare_words_are_answered_only_on_request(learn):
    with pytest.raises(NoVector):
        learn(maxn=0).vector("x3-47")


def test_the_table_holds_what_the_same_lines_say_as_examples(learn):
    model = learn(uses("999", 2, 3), maxn=0)
    told = model.vector("000", examples=[line.replace("999", "000") for line in uses("999", 2, 3)])
    assert model.tables.context_matrix is not None
    assert unit(model.vector("999", oov="full")) @ told > 0.9995


def test_the_cap_prefers_the_most_seen(learn):
    model = learn(code_lines() + uses("often", 0, 4), min_count=5, max_rare=4)
    assert model.tables.lexicon.rare.counts.tolist() == [4] * 4
    assert learn(max_rare=0).lookups(["x3-47"])[0].source != "rare"


@pytest.mark.parametrize("options", [{}, {"maxn": 0}, {"method": "svd"}])
def test_by_default_the_file_grows_by_less_than_a_third(learn, options):
    lines = [f"{TOPICS[i % 12][0]} code{i}" for i in range(20_000)]
    model, without = learn(lines, **options), learn(lines, "without", max_rare=0, **options)
    assert 1.05 < model.info()["bytes"] / without.info()["bytes"] <= 1.3


def test_a_word_with_no_known_word_on_its_line_is_left_out(learn):
    model = learn(["lonely stranger", *code_lines()])
    assert "rare" not in {found.source for found in model.lookups(["lonely", "stranger"])}


def test_threads_and_parts_do_not_change_the_table(learn, monkeypatch):
    whole = learn(method="svd")
    monkeypatch.setattr(learning, "_PART_CELLS", 100)
    parted = learn(name="parted", method="svd", threads=3)
    codes = [f"x{i}-47" for i in range(12)]
    rows = (model.vectors(codes, oov="full", normalize=True) for model in (whole, parted))
    assert np.vecdot(*rows).min() > 0.999


@pytest.mark.parametrize("lines", [["a b"], ["a a b"], ["a a a c", "b"]])
@pytest.mark.parametrize("min_count", [1, 2])
def test_tiny_texts_train(quick, lines, min_count):
    model = quick([*lines, "a a"], min_count=min_count)
    assert model.tables.context_matrix is None
    assert np.isfinite(model.vectors(["a", "b", "c"], missing="zeros")).all()
    assert min_count > 1 or not len(model.tables.lexicon.rare.marks)


@pytest.mark.parametrize("freeze", [False, True])
def test_going_on_keeps_adds_and_promotes(learn, quick, freeze):
    base = learn()
    lines = uses("x0-47", 0, 5) + uses("x1-47", 1, 3) + uses("fresh-9", 7, 2)
    grown = quick(lines, from_model=base.path, min_count=5, freeze=freeze)
    found = grown.lookups(["x0-47", "x1-47", "x2-47", "fresh-9"])
    assert [(each.source, each.seen) for each in found] == [
        ("vocabulary", None),
        ("rare", 2 if freeze else 5),
        ("rare", 3),
        ("rare", 2),
    ]
    assert len(grown.tables.lexicon.rare.marks) == len(base.tables.lexicon.rare.marks)
    assert [topic_of(grown, word) for word in ("x1-47", "x2-47", "fresh-9")] == [1, 2, 7]
    assert np.array_equal(grown.tables.context_matrix, base.tables.context_matrix)


def test_a_catalogues_model_numbers_find_their_products_words(quick):
    lines = data("search/abt-buy.items.jsonl").read_text().splitlines()
    titles = [json.loads(line)["text"] for line in lines]
    model, hits = quick(titles, min_count=5, max_rare=5000, epochs=30, sample=0), []
    for tokens in map(model.tokens, titles):
        codes = [t for t in tokens if len(t) > 5 and not t.isalpha() and t not in model]
        for found in model.neighbors_batch(codes, 5):
            hits.append(any(word in tokens for word, _ in found))
    assert len(hits) > 500 and np.mean(hits) > 0.85


def test_rare_words_and_examples_work_beside_phrases(learn):
    drives = [f"{line} hard drive" for line in topic_text(300, seed=0).splitlines()]
    model = learn(drives + code_lines(), phrases=True)
    assert "hard drive" in model.words
    assert [topic_of(model, f"x{i}-47") for i in range(12)] == list(range(12))
    found = model.lookup("Hard Drive", examples=uses("hard drive", 2, 2))
    assert (found.source, found.in_vocab, found.seen) == ("examples", True, 2)
