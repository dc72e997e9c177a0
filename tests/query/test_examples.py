"""A word's vector from sentences that use it."""

import itertools
import json

import numpy as np
import pytest
from support import ROOT, cli, refused, topic_stems, unit

import gramvec
from gramvec import BadInput

TOPICS = topic_stems()


def sentences(word, topic=3):
    a, b, c, d, e, f = TOPICS[topic][:6]
    return [f"{a} {b}, {word} {c}.", f"{word.upper()} {d} unknown-0 {e} {f} {word}"]


def context_of(model, word, examples):
    """The formula, in plain NumPy."""
    units, counts = model.vectors(model.words, normalize=True), model.tables.lexicon.words.counts
    weights = 1e-3 / (1e-3 + counts / counts.sum())
    hints = (units - np.average(units, 0, counts * weights)) * weights[:, None]
    total = np.zeros(model.dim)
    for tokens in map(model.tokens, examples):
        for (i, use), (j, near) in itertools.product(enumerate(tokens), repeat=2):
            if use == word != near and near in model and abs(i - j) <= 30:
                total += hints[model.words.index(near)] / (abs(i - j) + 2)
    typical = units.mean(axis=0)
    direction = unit(total @ model.tables.context_matrix)
    return unit(typical + np.sqrt(1 - typical @ typical) * direction)


def test_the_vector_is_the_formulas(model):
    word, rng = TOPICS[0][0][:5] + "xy", np.random.default_rng(0)
    examples = [*sentences(word), " ".join([*rng.choice(model.words, 50), word])]
    spelt = model.vector(word, oov="ngrams")
    expected = unit(unit(spelt) + 3 * np.sqrt(4) * context_of(model, word, examples))
    found = model.lookup(word, examples=examples, oov="ngrams")
    assert (found.source, found.seen, found.in_vocab) == ("examples", 4, False)
    np.testing.assert_allclose(found.vector, expected * np.linalg.norm(spelt), atol=1e-4)
    assert np.array_equal(model.vector(word, examples=examples, oov="ngrams"), found.vector)


@pytest.mark.parametrize("word", ["4711", "q7 (pro)", "汉字"])
def test_a_word_of_which_nothing_is_known_finds_its_topic(model, word):
    found = model.neighbors(word, 5, examples=sentences(word))
    assert (found.query.source, found.query.seen) == ("examples", 3)
    assert all(neighbor.word[:7] in TOPICS[3] for neighbor in found)
    assert model.explain(word, examples=sentences(word)).query.source == "examples"


def test_a_known_word_moves_only_as_far_as_the_examples_add_evidence(model):
    def cosine(word):
        found = model.lookup(word, examples=sentences(word), normalize=True)
        assert found.in_vocab and found.source == "examples"
        return found.vector @ model.vector(word, normalize=True)

    others = [word for word in model.words if word[:7] not in TOPICS[3]]
    assert cosine(others[0]) > 0.999 > cosine(others[-1]) > 0.9


def test_repeating_an_example_adds_nothing(model):
    word = model.words[-1]
    once, often = (model.vector(word, examples=sentences(word) * n) for n in (1, 20))
    assert np.array_equal(once, often)


def test_a_word_with_examples_is_not_corrected(starter):
    assert starter.lookup("goverment").corrected == "government"
    found = starter.neighbors("goverment", examples=["the goverment is a small songbird species"])
    assert (found.query.corrected, found.query.suggestion) == (None, None)
    assert "government" not in [neighbor.word for neighbor in found[:3]]


def test_no_examples_change_nothing(starter):
    assert starter.lookup("goverment", examples=[]).source == "spelling"


def test_the_matrix_survives_shrink_and_align(model, other_model, tmp_path):
    gramvec.shrink(model, tmp_path / "small", dim=14)
    gramvec.align(model, other_model, tmp_path / "aligned")

    def scores(opened):
        told = opened.vector("4711", examples=sentences("4711"), normalize=True)
        return opened.vectors(model.words, normalize=True) @ told

    for name, tolerance in (("small", 0.1), ("aligned", 1e-4)):
        opened = gramvec.load(tmp_path / name)
        assert opened.tables.context_matrix.shape == (opened.dim, opened.dim)
        np.testing.assert_allclose(scores(opened), scores(model), atol=tolerance)


@pytest.mark.parametrize("kind", ["fasttext", "vec"])
def test_imported_models_take_examples(model, tmp_path, kind):
    gramvec.export_model(model, tmp_path / "foreign", kind)
    gramvec.import_model(tmp_path / "foreign", tmp_path / "imported")
    examples = [f"{TOPICS[3][0]} 4711 {TOPICS[3][1]}"]
    found = gramvec.load(tmp_path / "imported").neighbors("4711", 5, examples=examples)
    assert all(neighbor.word[:7] in TOPICS[3] for neighbor in found)


@pytest.mark.parametrize("precision", ["float32", "float16", "int8"])
def test_version_1_models_take_examples(precision):
    old = gramvec.load(ROOT / "tests" / "format-1" / f"{precision}.gramvec")
    meant = old.words[len(old) // 2]
    assert old.neighbors("4711", 1, examples=[f"4711 {meant}"])[0].word == meant


@pytest.mark.parametrize(
    ("word", "examples", "says"),
    [
        ("wug", ["a wug flies", "two wugs fly"], "example 2 lacks the word 'wug'"),
        ("wug", [""], "example 1 lacks"),
        ("wug", ["wug", "qqzx wug zzqk"], "no known word"),
        ("king", ["king king"], "no known word"),
        ("wug", "a wug flies", "list of strings"),
        ("wug", 7, "list of strings"),
        ("wug", [b"a wug"], "must be a string"),
        ("wug", ["a wug \ud800"], "not valid Unicode"),
        ("wug", itertools.repeat("a wug"), "100 examples"),
        ("wug", ["a wug " * 200_000], "100,000 characters"),
        ("", ["a wug"], "must not be empty"),
        ("?!", ["what ?!"], "no letters or digits"),
    ],
)
def test_bad_examples_are_refused(starter, word, examples, says):
    with pytest.raises(BadInput, match=says):
        starter.vector(word, examples=examples)


def test_examples_go_with_a_single_word(starter):
    with pytest.raises(BadInput, match="single word"):
        starter.neighbors(text="a wug", examples=["a wug"])


@pytest.mark.parametrize("command", ["vector", "neighbors", "explain"])
def test_the_shell_takes_examples(model, command):
    flags = [part for text in sentences("4711") for part in ("--example", text)]
    reply = json.loads(cli(command, "4711", "-m", model.path, "--json", *flags).stdout)
    assert (reply["source"], reply["seen"]) == ("examples", 3)
    refused(command, "4712", "-m", model.path, *flags, says="example 1 lacks")
