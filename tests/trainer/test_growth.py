"""`train --from` and `align`."""

import json

import numpy as np
import pytest
from support import DIM, cli, purity, refused, topic_text, unit

import gramvec
from gramvec.compat import export_model, import_model
from gramvec.shrinking import shrink

NEW_TEXT = (topic_text(2000, seed=5) + topic_text(100)).splitlines()


@pytest.fixture(params=["own", "fasttext", "vec", "shrunk"])
def base(request, model, tmp_path):
    if request.param == "own":
        return model
    if request.param == "shrunk":
        shrink(model, tmp_path / "base")
    else:
        export_model(model, tmp_path / "foreign", request.param)
        import_model(tmp_path / "foreign", tmp_path / "base", quiet=True)
    return gramvec.load(tmp_path / "base")


def test_new_words_are_learnt_and_old_ones_kept(quick, base):
    grown = quick(NEW_TEXT, from_model=base.path, epochs=5)
    assert set(base.words) < set(grown.words)
    assert min(purity(grown), purity(grown, seed=5)) > 0.85
    cosines = np.sum(unit(base.vectors(base.words)) * unit(grown.vectors(base.words)), axis=1)
    assert cosines.mean() > 0.97
    report = grown.info()["origin"]["growth"]
    assert report["least_cosine_to_old"] == pytest.approx(cosines.min(), abs=1e-3)
    counts = [grown.count(word) for word in grown.words]
    assert counts == sorted(counts, reverse=True)


def test_freezing_is_exact(quick, base):
    grown = quick(NEW_TEXT, from_model=base.path, epochs=5, freeze=True)
    assert np.array_equal(grown.vectors(base.words), base.vectors(base.words))
    assert purity(grown, seed=5) > 0.85


def test_the_base_fixes_its_options(model, corpus, tmp_path):
    flags = ["train", corpus, "--from", model.path, "-o"]
    refused(*flags, tmp_path / "m", "--dim", 50, says=f"has dim {DIM}")
    refused(*flags, tmp_path / "m", "--method", "svd", says="svd")
    refused(*flags, model.path, says="also an input")
    assert "Mean cosine to old" in cli(*flags, tmp_path / "m").stderr


def test_align(model, other_model, starter, tmp_path):
    result = cli(
        "align", "-m", other_model.path, "--to", model.path, "-o", tmp_path / "m", "--json"
    )
    report, aligned = json.loads(result.stdout), gramvec.load(tmp_path / "m")
    assert report["mean_cosine_before"] < 0.5 < 0.95 < report["mean_cosine_after"]
    words = [*model.words[:50], *(word + "ly" for word in model.words[:50])]
    old, new, moved = (unit(m.vectors(words, oov="ngrams")) for m in (model, other_model, aligned))
    np.testing.assert_allclose(moved @ moved.T, new @ new.T, atol=1e-5)
    assert np.sum(moved * old, axis=1).mean() > 0.95
    refused(
        "align", "-m", starter.path, "--to", model.path, "-o", tmp_path / "x", says="dimensions"
    )
