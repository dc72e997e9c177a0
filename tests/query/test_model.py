"""Vectors and texts from Python."""

import concurrent.futures
import multiprocessing
import pickle

import numpy as np
import pytest
from support import fnv, ngrams_of, unit

import gramvec
from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model


def test_an_unseen_vector_is_the_mean_of_its_known_rows(model):
    draft = Draft.of(model)
    rows = dict(zip(draft.keys().keys.tolist(), draft.keys().rows.tolist(), strict=True))
    for word in (model.words[0] + "ly", model.words[1] * 2, "ж" + model.words[2]):
        known = [rows[key] for key in map(fnv, ngrams_of(word)) if key in rows]
        found = model.lookup(word, oov="ngrams")
        np.testing.assert_allclose(found.vector, draft.ngram_rows[known].mean(axis=0), atol=1e-6)
        assert (found.source, found.in_vocab) == ("ngrams", False)
        assert found.coverage == len(known) / len(ngrams_of(word))
        pieces = model.explain(word)
        assert [piece.ngram for piece in pieces] == ngrams_of(word)
        assert sum(piece.contribution for piece in pieces) == pytest.approx(1, abs=1e-4)


def test_the_basics(starter):
    assert "king" in starter and "KING" in starter and "kinglike" not in starter
    assert len(starter) == len(starter.words) and starter.words[0] == "the"
    assert starter.vector("king").dtype == np.float32
    assert np.array_equal(starter.vector(" King! "), starter.vector("king"))
    assert starter.similarity("king", "queen") > starter.similarity("king", "apple")
    assert np.linalg.norm(starter.vector("king", normalize=True)) == pytest.approx(1)
    assert starter.path.stat().st_size <= 25_000_000


def test_batches_agree_with_single_words(starter):
    words = ["king", "Kingly", "recieve", "New York", "e-mail", "ЖЖЖ", "?", "café"]
    found = starter.lookups(words)
    singles = [lookup.as_dict() | {"vector": None} for lookup in found]
    assert found.as_dicts([None] * len(words)) == singles
    for word, row, lookup in zip(words, starter.vectors(words, missing="nan"), found, strict=True):
        if lookup.source == "none":
            assert np.isnan(row).all()
        else:
            assert np.array_equal(row, starter.vector(word))
    with pytest.raises(gramvec.NoVector, match="ЖЖЖ"):
        starter.vectors(words)
    assert starter.vectors([]).shape == (0, starter.dim)


@pytest.mark.parametrize("word", ["", " \t", "\ud800", "a" * 1001, None, b"king"], ids=ascii)
def test_bad_words(starter, word):
    for call in (starter.vector, starter.explain, lambda w: starter.vectors(["king", w])):
        with pytest.raises(gramvec.BadInput):
            call(word)


def test_the_starter_knows_everyday_words_and_analogies(starter):
    assert all(word in starter for word in ("mulch", "sneakers", "spatula"))
    assert {"king", "royal", "regal"} & {word for word, _ in starter.neighbors("kinglike", 5)}
    assert starter.neighbors(positive=["king", "woman"], negative=["man"])[0].word == "queen"


def test_a_trained_model_weighs_words_by_their_counts(model):
    words, tokens = [model.words[0], model.words[-1]], model.info()["tokens"]
    weights = np.array([1e-3 / (1e-3 + model.count(word) / tokens) for word in words])
    expected = unit(weights @ unit(model.vectors(words)))
    np.testing.assert_allclose(model.embed([" ".join(words)])[0], expected, atol=1e-6)


def test_texts_follow_the_documented_formula(starter):
    words = ["the", "king", "of", "kinglike", "france"]
    learnt = dict(zip(starter.words, starter.tables.lexicon.weights, strict=True))
    weights = np.array([learnt.get(word, 1) for word in words])
    rows = starter.embed(["The king, of kinglike ЖЖЖ France.", "ЖЖЖ", ""])
    np.testing.assert_allclose(rows[0], unit(weights @ unit(starter.vectors(words))), atol=1e-6)
    assert np.isnan(rows[1:]).all()
    np.testing.assert_allclose(
        unit(starter.vector("New York")), starter.embed(["new york"])[0], atol=1e-6
    )


def test_threads_and_process_pools(model):
    words = model.words[:40]
    expected = [model.neighbors(word) for word in words]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert list(pool.map(model.neighbors, words)) == expected
    assert len(pickle.dumps(model)) < 500
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(model.neighbors, words)) == expected
        with pytest.raises(gramvec.NoVector, match="ЖЖЖ"):
            pool.submit(model.vector, "ЖЖЖ").result()


def test_stored_weights_keep_texts_as_they_were(starter, tmp_path):
    draft, texts = Draft.of(starter), ["the king of france", "a red car and the road"]
    draft.weights, draft.counts = draft.text_weights(), draft.counts[::-1]
    write_model(tmp_path / "m", draft)
    np.testing.assert_allclose(
        gramvec.load(tmp_path / "m").embed(texts), starter.embed(texts), atol=1e-6
    )


def test_white_space_around_a_word_is_no_part_of_it(quick, corpus):
    raw = quick(corpus, tokenizer="whitespace")
    word = raw.words[0]
    for typed in (f"{word}\n", f" {word}", f"\t{word} \r\n"):
        assert np.array_equal(raw.vector(typed), raw.vector(word))
        assert raw.lookup(typed).in_vocab and typed in raw


def test_a_long_text_is_cut_between_words(starter):
    found = starter.embeddings(["The king's men, café. " * 30_000, "the king's men café"])
    np.testing.assert_allclose(*found.vectors, atol=1e-3)
    assert sum(found.source_counts) == 120_004


def test_indexing_as_in_gensim_and_fasttext(starter):
    assert np.array_equal(starter["kinglike"], starter.vector("kinglike"))
    assert np.array_equal(starter[["a", "b"]], starter.vectors(["a", "b"]))
    assert list(starter) == starter.words
    with pytest.raises(KeyError, match="no vector for 'ЖЖЖ'"):
        starter["ЖЖЖ"]
    with pytest.raises(gramvec.BadInput, match="expected a string"):
        starter[0]
