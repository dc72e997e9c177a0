"""Models with phrases, as users make and change them."""

import random

import fasttext
import numpy as np
import pytest
from gensim.models import KeyedVectors
from support import DIM

import gramvec
from gramvec.compat.exporting import export_model
from gramvec.tools.alignment import align
from gramvec.tools.shrinking import shrink
from gramvec_trainer import train

# Each phrase belongs to one topic, and its words alone to others.
TOPICS = {"disk": ["hard drive", "ssd"], "rock": ["hard", "granite"], "road": ["drive", "steer"]}


def texts(count):
    rng = random.Random(0)
    for _ in range(count):
        topic = rng.choice(list(TOPICS))
        items = [f"{topic}{rng.randrange(60)}" for _ in range(9)] + [rng.choice(TOPICS[topic])]
        yield " ".join(rng.sample(items, len(items)))


@pytest.fixture(scope="module")
def phrased(tmp_path_factory):
    path = tmp_path_factory.mktemp("phrases") / "phrased.gramvec"
    return train(texts(6000), path, phrases=True, dim=DIM, threads=1, quiet=True)


def assert_has_the_phrase(model):
    assert [word for word in model.words if " " in word] == ["hard drive"]
    assert model.metadata.longest_phrase == 2
    assert model.lookup("Hard  Drive").in_vocab
    assert model.similarity("hard drive", "ssd") > model.similarity("hard drive", "granite")
    assert "hard drive" in [found.word for found in model.neighbors("ssd", 65)]


def test_a_phrase_and_its_words_each_have_their_meaning(phrased):
    assert_has_the_phrase(phrased)
    assert phrased.similarity("hard", "granite") > phrased.similarity("hard drive", "granite") + 0.1
    assert phrased.similarity("drive", "steer") > phrased.similarity("hard drive", "steer") + 0.1
    assert phrased.count("hard") == sum("hard" in text.split() for text in texts(6000))


@pytest.mark.parametrize("method", ["cbow", "svd"])
def test_other_methods(quick, method):
    assert_has_the_phrase(quick(texts(3000), phrases=True, method=method, epochs=10))


def test_there_are_none_unless_asked_for(quick):
    assert quick(texts(500)).metadata.longest_phrase == 1


def test_they_survive_shrinking_aligning_and_more_training(phrased, quick, tmp_path):
    shrink(phrased, tmp_path / "small")
    align(phrased, quick(texts(500)), tmp_path / "aligned")
    grown = quick(["a hard drive", "hard, drive"], "grown", from_model=phrased.path)
    assert grown.count("hard drive") == phrased.count("hard drive") + 1
    elsewhere = quick(["other words"], "elsewhere", from_model=phrased.path)
    for model in (gramvec.load(tmp_path / "small"), gramvec.load(tmp_path / "aligned"), grown):
        assert_has_the_phrase(model)
    assert_has_the_phrase(elsewhere)
    with pytest.raises(gramvec.BadInput, match="--freeze"):
        quick(texts(10), from_model=phrased.path, phrases=True, freeze=True)


def test_they_survive_export(phrased, tmp_path):
    export_model(phrased, tmp_path / "m.vec", "vec")
    export_model(phrased, tmp_path / "m.bin", "fasttext")
    vector = phrased.vector("hard drive")
    assert np.allclose(
        KeyedVectors.load_word2vec_format(tmp_path / "m.vec")["hard\xa0drive"], vector
    )
    theirs = fasttext.load_model(str(tmp_path / "m.bin"))
    assert np.allclose(theirs.get_word_vector("hard drive"), vector, atol=1e-4)
