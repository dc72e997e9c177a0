import numpy as np
import pytest
from support import unit, words_of

import gramvec
from gramvec.store.metadata import Metadata
from gramvec.text.variants import Variants
from gramvec.writing import search_index
from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model


def scan(model, query, k, wanted=lambda word: True):
    scores = unit(model.tables.lexicon.vectors.floats()) @ unit(query)
    ranked = (i for i in np.argsort(-scores) if wanted(model.words[i]))
    return [scores[i] for _, i in zip(range(k), ranked, strict=False)]


def assert_same(found, expected):
    np.testing.assert_allclose([score for _, score in found], expected, atol=1e-5)


def from_vectors(path, vectors, precision="float32"):
    words, about = [f"w{i}" for i in range(len(vectors))], Metadata("whitespace", 0, 0)
    write_model(
        path,
        Draft(about, words, np.ones(len(words), int), vectors, None, vectors[:0]),
        precision,
    )
    return gramvec.load(path)


@pytest.mark.parametrize("word", ["king", "kinglike", "the", "zzzap", "1984"])
@pytest.mark.parametrize("k", [1, 10, 300])
def test_neighbors_equal_a_numpy_scan(starter, word, k):
    found = starter.neighbors(word, k)
    assert found.exact
    assert_same(found, scan(starter, starter.vector(word), k, word.__ne__))
    assert found[0].score == pytest.approx(starter.similarity(word, found[0].word), abs=1e-5)


@pytest.mark.parametrize("precision", ["float32", "float16", "int8"])
@pytest.mark.parametrize("dim", [1, 2, 7, 64, 301, 1500])
def test_the_scan_is_exact_on_awkward_vectors(tmp_path, dim, precision):
    rng = np.random.default_rng(dim)
    vectors = (rng.standard_t(2, (700, dim)) * rng.lognormal(0, 2, dim)).astype(np.float32)
    vectors[100:140] = vectors[100]
    model = from_vectors(tmp_path / "m", vectors, precision)
    for query in [*rng.normal(size=(5, dim)), *vectors[98:102], np.eye(dim)[0]]:
        assert_same(model.neighbors(vector=query), scan(model, query, 10))


def test_a_large_model_uses_its_index(tmp_path, monkeypatch, starter):
    monkeypatch.setattr(search_index, "EXACT_CELLS", 1000)
    write_model(tmp_path / "m", Draft.of(starter))
    model, shares = gramvec.load(tmp_path / "m"), []
    for word in starter.words[::100] + [word + "ish" for word in starter.words[50::100]]:
        near, exact = model.neighbors(word), model.neighbors(word, exact=True)
        assert exact.exact and not near.exact
        shares.append(len(set(near) & set(exact)) / 10)
    assert np.mean(shares) >= 0.99


@pytest.mark.parametrize(
    ("filters", "wanted"),
    [
        ({"min_count": 5000}, lambda m, w: m.count(w) >= 5000),
        ({"prefix": "Re"}, lambda m, w: w.startswith("re")),
        ({"exclude": ["Queen", "kings", "nonword"]}, lambda m, w: w not in ("queen", "kings")),
        ({"letters_only": True}, lambda m, w: w.isalpha()),
    ],
)
def test_filters_apply_before_the_cut(starter, filters, wanted):
    expected = scan(
        starter, starter.vector("king"), 30, lambda w: w != "king" and wanted(starter, w)
    )
    assert_same(starter.neighbors("king", 30, **filters), expected)


def test_short_lists(starter, model):
    assert starter.neighbors("king", prefix="zzzz") == []
    assert len(model.neighbors(model.words[0], 10**9)) == len(model) - 1
    everything = starter.neighbors("king", 200)
    floor = everything[20].score
    assert starter.neighbors("king", 200, min_score=floor) == everything[:21]


def test_variants_can_be_dropped(starter):
    assert {"cars", "car's"} & set(words_of(starter.neighbors("car", 20)))
    found = words_of(starter.neighbors("car", 20, exclude_variants=True))
    assert len(found) == 20 and not {"cars", "car's"} & set(found)
    related = Variants(starter.words[:20_000]).related
    assert related("city", "cities") and related("run", "running") and related("email", "E-mail")
    assert not (related("king", "kingdom") or related("car", "card") or related("a", "as"))


def test_analogies_texts_and_candidates(starter):
    found = starter.neighbors(positive=["paris", "germany"], negative=["france"], k=3)
    assert "berlin" in words_of(found)
    text = "a fast red sports car"
    expected = scan(starter, starter.embed([text])[0], 10, lambda word: word not in text.split())
    assert_same(starter.neighbors(text=text), expected)
    assert words_of(starter.neighbors(text=text, among=["sonnet", "car"])) == ["car", "sonnet"]
    ranked = starter.neighbors("king", among=["Apple", "ЖЖЖ", "Queen", "king", "kinglike", "Queen"])
    assert sorted(words_of(ranked)[:2]) == ["Queen", "kinglike"] and words_of(ranked)[2:] == [
        "Apple"
    ]


@pytest.mark.parametrize(
    ("query", "says"),
    [
        ({}, "give one of"),
        ({"word": "king", "k": 0}, "k must be"),
        ({"word": "king", "text": "king"}, "give one of"),
        ({"word": "king", "min_score": 2}, "min_score must be"),
        ({"word": "king", "oov": "guess"}, "oov must be"),
        ({"word": "x" * 10**6}, "1,000 characters"),
        ({"positive": ["king"], "negative": ["king"]}, "cancel out"),
        ({"positive": "king"}, "not one string"),
        ({"vector": [1, 2]}, "128 numbers"),
        ({"vector": [0] * 128}, "not all zeros"),
        ({"vector": [np.nan] * 128}, "must be finite"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_queries(starter, query, says):
    with pytest.raises(gramvec.BadInput, match=says):
        starter.neighbors(**query)


def test_generators_serve_as_lists(starter):
    labels = ["queen", "truck", "poem"]
    expected = [starter.neighbors(word, among=labels) for word in ("king", "car")]
    assert starter.neighbors_batch(iter(["king", "car"]), among=iter(labels)) == expected
    assert starter.neighbors(positive=iter(["king", "woman"]), negative=iter(["man"])) == (
        starter.neighbors(positive=["king", "woman"], negative=["man"])
    )


def test_a_corrected_words_variants_are_dropped(starter):
    assert "receiving" in words_of(starter.neighbors("recieve"))
    for query in ({"word": "recieve"}, {"positive": ["recieve"]}, {"text": "recieve"}):
        found = words_of(starter.neighbors(**query, exclude_variants=True))
        assert len(found) == 10 and not {"received", "receives", "receiving"} & set(found)


@pytest.mark.parametrize(
    "filters", [{"min_count": 5000}, {"prefix": "Re"}, {"letters_only": True}, {"min_score": 0.3}]
)
def test_filters_mean_the_same_among_candidates(starter, filters):
    ranked = starter.neighbors("king", 20, among=starter.words, **filters)
    assert words_of(ranked) == words_of(starter.neighbors("king", 20, **filters))


def test_ties_go_to_the_commoner_word_whatever_k(tmp_path):
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(12, 8)).astype(np.float32)[rng.integers(12, size=900)]
    model = from_vectors(tmp_path / "m", vectors)
    everything = model.neighbors(vector=vectors[0], k=900)
    assert everything == sorted(everything, key=lambda n: (-n.score, int(n.word[1:])))
    for k in (1, 2, 7, 50, 200):
        assert model.neighbors(vector=vectors[0], k=k) == everything[:k]
