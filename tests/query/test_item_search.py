"""Searching items, against a plain reference of the score."""

import collections
import math
import pickle
import random
import re
import threading

import numpy as np
import pytest
from support import ngrams_of, topic_stems, topic_text

import gramvec
from gramvec.kernels.likeness import LEAST_LIKENESS
from gramvec.kernels.matching import LEAST_MEANING, MOST_MEANING

SHOP = [
    {"sku": 1, "title": "SanDisk 32gb SD card", "brand": "sandisk", "year": 2020, "tags": ["a"]},
    {"sku": 2, "title": "SanDisk 16 GB SD card", "brand": "sandisk", "year": 2021, "tags": []},
    {"sku": "k-3", "title": "Panasonic KX-TG1032S phone", "brand": "pana", "year": 2020.0},
    {"sku": 4.5, "title": "Leather sofa", "brand": None, "year": 2021, "tags": ["a", "b"]},
    {"sku": 5, "title": "ᚠᚢᚦᚨᚱᚲ", "brand": "", "year": 1999},
    {"sku": 6, "title": "Graphics cord", "brand": "", "year": 1999},
    {"sku": 7, "title": "Graphics card", "brand": "", "year": 1999},
    {"sku": 8, "title": "?!", "brand": "", "year": 1999},
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("items") / "shop.gramvec"
    return gramvec.index(SHOP, path, field="title", id_field="sku", keep=["brand", "year", "tags"])


@pytest.fixture(scope="module")
def topics(model, tmp_path_factory):
    """Enough items for the approximate search."""
    lines = dict.fromkeys(" ".join(line.split()[:6]) for line in topic_text(3000).splitlines())
    items = [{"id": i, "text": line, "third": i % 3} for i, line in enumerate(lines)]
    path = tmp_path_factory.mktemp("items") / "topics.gramvec"
    return gramvec.index(items, path, model=model, keep="third"), list(lines)


def ids(hits):
    return [hit.id for hit in hits]


def reference_scores(model, items, queries):
    def terms(text):
        runs = [re.findall(r"[a-zé]+|\d+", token) for token in text.split()]
        return collections.Counter(t for r in runs for t in ["".join(r), *(r * (len(r) > 1))])

    def features(term):
        return {(term,), *ngrams_of(term, 3, 4)}

    holders = collections.Counter(f for text in items for t in terms(text) for f in features(t))

    def rarity(feature):
        return 1 + math.log((len(items) + 1) / (min(holders[feature], len(items)) + 0.5))

    def square(some):
        return sum(rarity(feature) ** 2 for feature in some)

    def likeness(s, t):
        if s != t and not (holders[(s,)] or holders[(t,)]):
            return 0
        a, b = features(s), features(t)
        cosine = square(a & b) / math.sqrt(square(a) * square(b))
        return cosine * (cosine > LEAST_LIKENESS)

    def weights(text):
        return {t: (1 + math.log(count)) * rarity((t,)) for t, count in terms(text).items()}

    def dot(a, b):
        return sum(a[s] * b[t] * likeness(s, t) for s in a for t in b)

    rows = list(map(weights, items))
    cosines = model.embed(queries, missing="zeros") @ model.embed(items, missing="zeros").T
    for query, meanings in zip(map(weights, queries), cosines, strict=True):
        spellings = [dot(query, row) / math.sqrt(dot(query, query) * dot(row, row)) for row in rows]
        in_words = math.hypot(*(w for t, w in query.items() if t.isalpha() and t in model))
        share = (in_words / math.hypot(*query.values())) ** 2
        meaning = LEAST_MEANING + (MOST_MEANING - LEAST_MEANING) * share
        yield meaning * meanings + (1 - meaning) * np.array(spellings)


def test_scores_are_the_blend_of_two_cosines(starter, tmp_path):
    rng = random.Random(0)
    pool = [
        "a",
        "tv",
        "café",
        "banana",
        "banana-split",
        "kx-tg1032s",
        "kxtg1032",
        "16gb",
        "16",
        "gb",
        "the",
        "nation",
        "national",
    ]
    items = [" ".join(rng.choices(pool, k=rng.randint(1, 9))) for _ in range(60)]
    queries = [*items[:10], "nations nation 32gb", "the the the river", "tg1032 café"]
    indexed = gramvec.index(enumerate(items), tmp_path / "m")
    blends = reference_scores(starter, items, queries)
    for hits, expected in zip(indexed.search_batch(queries, 60), blends, strict=True):
        scores = [hit.score for hit in hits]
        assert hits.exact and scores == sorted(scores, reverse=True)
        assert set(np.flatnonzero(expected > 0.01)) <= set(ids(hits))
        np.testing.assert_allclose(scores, expected[ids(hits)], atol=0.004)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("sandisk 16gb", 2),
        ("sandisk 16gb sd crad", 2),
        ("sandisk 32 GB", 1),
        ("kxtg1032s", "k-3"),
        ("tg1032", "k-3"),
        ("graphics cadr", 7),
        ("ᚠᚢᚦᚨᚱ", 5),
    ],
)
def test_codes_and_typos(shop, query, first):
    found = shop.search(query)[0].id
    assert (found, type(found)) == (first, type(first))


def test_meaning_finds_what_spelling_cannot(model, tmp_path):
    topics = topic_stems()
    indexed = gramvec.index([" ".join(stems[:3]) for stems in topics], tmp_path / "m", model=model)
    best = [indexed.search(stems[-1])[0].id for stems in topics]
    assert best == list(range(1, len(topics) + 1))


def test_a_score_means_the_same_for_every_query(shop):
    for item in SHOP[:-1]:
        best = shop.search(item["title"].upper(), 1)[0]
        assert (best.text, best.score) == (item["title"], pytest.approx(1, abs=1e-3))
    assert shop.search("the history of medieval philosophy", min_score=0.3) == []
    assert shop.search("") == shop.search("?!") == shop.search("ᛗᛚᛜᛞ") == []
    hits = shop.search("sd card")
    assert shop.search("sd card", min_score=hits[1].score) == hits[:2]


def test_filters_compare_as_text(shop):
    def passing(**where):
        return set(ids(shop.search("sandisk card phone sofa", where=where)))

    assert passing(year=2020) == passing(year="2020") == {1, "k-3"}
    assert passing(year=[2020, 2021], brand="sandisk") == {1, 2}
    assert passing(tags="a") == {1, 4.5}
    assert passing(brand=None) == {4.5}
    assert passing(brand="Sandisk") == passing(brand=[]) == passing(brand=2020) == set()
    assert shop.search("sofa")[0].fields == {"brand": None, "year": 2021, "tags": ["a", "b"]}


def test_items_like_another(shop):
    assert ids(shop.search(like=1, k=1)) == ids(shop.search(like="1", k=1)) == [2]
    assert 1 not in ids(shop.search(like=1, k=100))


@pytest.mark.parametrize(
    ("query", "says"),
    [
        ({}, "give one of"),
        ({"text": "a", "like": 1}, "give one of"),
        ({"like": 99}, "no item has the id 99"),
        ({"like": 10**30}, "no id or field can have"),
        ({"text": 7}, "expected a string"),
        ({"text": "a", "k": 0}, "k must be"),
        ({"text": "a", "min_score": math.nan}, "min_score must be"),
        ({"text": "a", "where": "brand"}, "where must map"),
        ({"text": "a", "where": {"colour": "red"}}, "no field 'colour'.*'brand', 'year'"),
    ],
)
def test_bad_queries_are_named(shop, query, says):
    with pytest.raises(gramvec.BadInput, match=says):
        shop.search(**query)


def test_a_model_without_items_says_so(model):
    assert model.info()["items"] == 0
    with pytest.raises(gramvec.BadInput, match=r"no items.*gramvec index"):
        model.search("a")


@pytest.mark.parametrize("where", [None, {"third": 1}])
def test_the_search_finds_the_exhaustive_top_ten(topics, where):
    indexed, _ = topics
    queries = [" ".join(line.split()[-3:]) for line in topic_text(100).splitlines()]
    found, best = (indexed.search_batch(queries, where=where, exact=e) for e in (False, True))
    assert not found[0].exact and best[0].exact
    shared = sum(hit in every for hits, every in zip(found, best, strict=True) for hit in hits)
    assert shared >= 0.95 * sum(map(len, best))
    assert all(len(set(ids(hits))) == 10 for hits in found)
    assert not where or all(hit.id % 3 == 1 for hits in found for hit in hits)


def test_threads_processes_and_batches_agree(topics):
    indexed, lines = topics
    queries, results = [*lines[:300], " ".join(lines)], []
    expected = [indexed.search(query) for query in queries]
    threads = [
        threading.Thread(target=lambda: results.append(indexed.search_batch(queries)))
        for _ in range(3)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [expected] * 3
    assert pickle.loads(pickle.dumps(indexed)).search(queries[0]) == expected[0]
    assert pickle.loads(pickle.dumps(expected)) == expected


def test_any_text_finds_itself(model, tmp_path):
    rng, letters = random.Random(0), "ab1.,-'+é汉字😀 \n\t\0_"
    texts = ["".join(rng.choices(letters, k=rng.choice([1, 3, 30, 300]))) for _ in range(200)]
    texts += ["x" * 3000, "a1" * 1000, "汉" * 500]
    indexed = gramvec.index(texts, tmp_path / "m", model=model)
    for text, hits in zip(texts, indexed.search_batch(texts, 1, exact=True), strict=True):
        if model.tokens(text):
            assert hits[0].score == pytest.approx(1, abs=1e-3), text


def test_damaged_items_never_crash_a_search(topics, tmp_path):
    (indexed, lines), rng, answered = topics, random.Random(0), 0
    whole, start = indexed.path.read_bytes(), indexed.file.content.ctypes.data
    arrays = [a for name, a in indexed.file.arrays.items() if name.startswith("items.") and a.size]
    for trial in range(300):
        damaged, array = bytearray(whole), rng.choice(arrays)
        for _ in range(rng.choice([1, 10, 1000])):
            place = rng.randrange(rng.choice([array.nbytes, min(array.nbytes, 16)]))
            damaged[array.ctypes.data - start + place] = rng.choice(b"\0\xff\x7f\x8009")
        (path := tmp_path / str(trial)).write_bytes(damaged)
        try:
            opened = gramvec.load(path)
            queries = [lines[0], lines[1][1:], lines[2].replace(" ", "q ")]
            opened.search_batch(queries, exact=trial % 4 == 0)
            opened.search(like=0, where={"third": [0, 1]})
            answered += 1
        except gramvec.GramvecError:
            pass
        path.unlink()
    assert answered > 200
