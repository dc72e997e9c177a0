"""`embed` against a plain statement of it, whatever is cached and however the work is cut."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gramvec
from gramvec.query import texts as pooling
from gramvec.query.results import SOURCES
from gramvec.query.threads import LIMITS
from gramvec.query.tokenizing import tokenize_bytes
from gramvec.store.metadata import Metadata
from gramvec.text.tokens import tokenize
from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model

ODD = [
    "(King),",
    "kingly's",
    "Größe",
    "—",
    "a/b",
    "100%b",
    "x\0y",
    "汉字",
    "recieve",
    "\n",
    "\u00a0",
]
LONG = "http://example.org/a/path/that/is/long/"


def some_texts(model, count, seed=0):
    rng, words = random.Random(seed), model.words[:3000]

    def chunk():
        word = rng.choice(words)
        return rng.choice([word, word, word.title() + ",", word + rng.choice(words), LONG + word])

    return [
        " ".join(rng.choice(ODD) if rng.random() < 0.1 else chunk() for _ in range(size))
        for size in rng.choices([0, 1, 3, 12, 150], [1, 3, 5, 10, 1], k=count)
    ]


def plainly(model, text, oov=None, weighted=True):
    total, weights = np.zeros(model.dim), 0
    stored = model.tables.lexicon.weights
    for token, times in Counter(model.tokens(text)).items():
        found = model.lookups([token], oov=oov, normalize=True)[0]
        if found.vector is None:
            continue
        known, weight = token if found.in_vocab else found.corrected, 1
        if known and weighted and len(stored):
            weight = float(stored[model.words.index(known)])
        elif known and weighted:
            weight = 1e-3 / (1e-3 + model.count(known) / model.metadata.tokens)
        total, weights = total + times * weight * found.vector, weights + times * weight
    return total / (weights or 1)


@pytest.mark.parametrize("tokenizer", ["words", "words-1", "whitespace"])
@given(st.text("aZ9sl-.,'+#%b&_/–©( \n\t\0\x1féßİIşЯς«’…™\u0301字", max_size=14), st.booleans())
def test_the_kernel_cuts_as_the_tokeniser_does(tokenizer, text, pauses):
    def lines(tokens):
        return [line.split() for line in tokens.split(b"\n")]

    expected = tokenize(text, tokenizer, pauses).encode()
    assert lines(tokenize_bytes(text.encode(), tokenizer, pauses)) == lines(expected)


@pytest.mark.parametrize("tokenizer", ["words", "words-1"])
def test_every_tabulated_character_is_cut_as_the_tokeniser_does(tokenizer):
    characters = map(chr, [*range(0x21, 0x600), *range(0x2000, 0x2100)])
    text = " ".join(f"{c} I{c}e {c}{c}l{c} a{c}{c} 1{c}2" for c in characters)
    assert (
        tokenize_bytes(text.encode(), tokenizer).split()
        == tokenize(text, tokenizer).encode().split()
    )


@pytest.mark.parametrize("oov", ["ngrams", "spelling", "parts", "full"])
@pytest.mark.parametrize("how", ["weighted", "fasttext"])
def test_a_text_is_the_weighted_mean_of_its_words(starter, oov, how):
    texts = some_texts(starter, 25)
    found = starter.embeddings(texts, oov=oov, pooling=how, normalize=False, missing="zeros")
    expected = [plainly(starter, text, oov, how == "weighted") for text in texts]
    np.testing.assert_allclose(found.vectors, expected, atol=1e-6)
    tokens = [token for text in texts for token in starter.tokens(text)]
    sources = [lookup.source for lookup in starter.lookups(tokens, oov=oov)]
    assert found.source_counts == [sources.count(source) for source in SOURCES]


def test_no_cache_batch_or_thread_changes_a_bit(starter, monkeypatch):
    texts = some_texts(starter, 3000)
    expected = gramvec.load().embeddings(texts)
    monkeypatch.setattr(LIMITS, "cache_bytes", 1)  # so that it is spent again and again
    monkeypatch.setattr(LIMITS, "threads", 3)
    monkeypatch.setattr(pooling, "THREAD_CHARACTERS", 1000)
    model = gramvec.load()
    found = model.embeddings(texts)
    np.testing.assert_array_equal(found.vectors, expected.vectors)
    assert found.source_counts == expected.source_counts
    with ThreadPoolExecutor(4) as pool:
        singly = list(pool.map(lambda text: model.embed([text])[0], texts))
    np.testing.assert_array_equal(singly, expected.vectors)


@pytest.mark.parametrize("between", [" ", ". ", ",", "\n"])
def test_a_text_longer_than_a_batch(starter, between, monkeypatch):
    monkeypatch.setattr(pooling, "BATCH_CHARACTERS", 100)
    text, model = between.join([*starter.words[500:700], "kinglyish"]), gramvec.load()
    rows = model.embed(["king", text, "", "!" * 500], normalize=False, missing="zeros")
    expected = [plainly(starter, each) for each in ("king", text, "", "")]
    np.testing.assert_allclose(rows, expected, atol=1e-6)
    assert np.linalg.norm(model.embed([text])) == pytest.approx(1)


@pytest.mark.parametrize("bad", [None, b"king", 3, "a\ud800"])
def test_what_is_no_text_is_refused(starter, bad):
    for texts in ([bad], ["king", bad]):
        with pytest.raises(gramvec.BadInput):
            starter.embed(texts)
    assert starter.embed([]).shape == (0, starter.dim)


@pytest.fixture(scope="module")
def phrased(tmp_path_factory):
    words = ["new", "york", "times", "square", "the", "of"]
    words += ["new york", "times square", "new york times", "the times of york"]
    vectors = np.eye(len(words), dtype=np.float32) + 0.01
    about = Metadata("words", 0, 0, longest_phrase=4)
    path = tmp_path_factory.mktemp("phrases") / "model.gramvec"
    write_model(path, Draft(about, words, np.ones(len(words), int), vectors, None, vectors[:0]))
    return gramvec.load(path)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("(New York), times", ["new york", "times"]),
        ("the new york times square", ["the", "new york times", "square"]),
        ("the times of new york", ["the", "times", "of", "new york"]),
        ("the times of york", ["the times of york"]),
        ("new. York new,york new - york", ["new", "york"] * 3),
        ("new unseen york", ["new", "york"]),
    ],
)
def test_the_longest_phrase_is_found_from_the_left(phrased, text, terms):
    found = phrased.embeddings([text, "new", "york"], normalize=False)
    expected = phrased.vectors(terms, normalize=True).mean(axis=0)
    np.testing.assert_allclose(found.vectors[0], expected, atol=1e-6)
    assert found.source_counts[0] == len(terms) + 2


def test_a_texts_own_phrases_are_not_its_neighbours(phrased):
    found = {word for word, _ in phrased.neighbors(text="New York Times", k=20)}
    assert found == {"square", "the", "of", "times square", "the times of york"}
