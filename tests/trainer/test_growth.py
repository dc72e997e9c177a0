"""`train --from` and `align`."""

import json
import re

import numpy as np
import pytest
from support import DIM, cli, purity, refused, topic_text, unit

import gramvec
from gramvec.compat import export_model, import_model
from gramvec.tools import drift
from gramvec.tools.shrinking import shrink
from gramvec_trainer.descent.movement import sampling_lines

NEW_TEXT = (topic_text(2000, seed=5) + topic_text(100)).splitlines()


@pytest.fixture(params=["own", "fasttext", "vec", "int8", "float16"])
def base(request, model, tmp_path):
    if request.param == "own":
        return model
    if request.param in ("int8", "float16"):
        shrink(model, tmp_path / "base", precision=request.param)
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
    again = quick(NEW_TEXT[-300:] * 9, "again", from_model=grown.path, freeze=True)
    for old, new in ((base, grown), (base, again), (grown, again)):
        texts = list(map(" ".join, np.random.default_rng(0).choice(old.words, (300, 8))))
        for pooling in ("weighted", "fasttext"):
            before, after = (m.embed(texts, pooling=pooling, normalize=False) for m in (old, new))
            assert np.array_equal(after, before)


def cosines_of(old, new, texts):
    cosines = np.sum(old.embed(texts) * new.embed(texts), axis=1)
    return cosines[~np.isnan(cosines)]


@pytest.mark.parametrize("flags", [[], ["--freeze"]])
def test_the_run_says_how_far_its_own_lines_moved(model, tmp_path, flags):
    lines, output = NEW_TEXT[-600:], tmp_path / "m"
    text = "\n".join(lines)
    said = cli("train", "-", "--from", model.path, "-o", output, *flags, input=text).stderr
    known = [line for line in lines if all(word in model for word in line.split())]
    for label, texts in (("Sampled lines of the new text", lines), ("only old words", known)):
        cosines = cosines_of(model, gramvec.load(output), texts)
        found = re.search(rf"{label}: (\d+);.* mean (\S+), least (\S+)", said).groups()
        expected = [len(cosines), cosines.mean(), cosines.min()]
        assert list(map(float, found)) == pytest.approx(expected, abs=1e-4)
    content = output.read_bytes()
    assert not any(line.encode() in content for line in lines)


def test_the_sample_is_even_and_takes_whole_lines():
    numbers = np.array(drift.TextSample(map(str, range(50_000))).texts, int)
    np.testing.assert_allclose(np.bincount(numbers // 10_000), [200] * 5, rtol=0.2)
    sample, long = drift.TextSample(), b"word " * 2000
    blocks = [b"a b\nc ", b"d\n \n", long, long, b"\ne\n"]
    assert list(sampling_lines(blocks, sample)) == blocks
    assert sample.texts == ["a b", "c d", " ".join(["word"] * 1000), "e"]


def test_the_base_fixes_its_options(model, corpus, tmp_path):
    flags = ["train", corpus, "--from", model.path, "-o"]
    refused(*flags, tmp_path / "m", "--dim", 50, says=f"has dim {DIM}")
    refused(*flags, tmp_path / "m", "--method", "svd", says="svd")
    refused(*flags, model.path, says="also an input")


def test_align(model, other_model, starter, tmp_path):
    result = cli(
        "align", "-m", other_model.path, "--to", model.path, "-o", tmp_path / "m", "--json"
    )
    report, aligned = json.loads(result.stdout), gramvec.load(tmp_path / "m")
    assert report["mean_cosine_before"] < 0.5 < 0.95 < report["mean_cosine_after"]
    assert report["texts_from"] == "shared words drawn by frequency"
    assert report["all_texts"]["count"] == 1000
    assert report["all_texts"]["mean_cosine"] > 0.95
    words = [*model.words[:50], *(word + "ly" for word in model.words[:50])]
    old, new, moved = (unit(m.vectors(words, oov="ngrams")) for m in (model, other_model, aligned))
    np.testing.assert_allclose(moved @ moved.T, new @ new.T, atol=1e-5)
    assert np.sum(moved * old, axis=1).mean() > 0.95
    refused(
        "align", "-m", starter.path, "--to", model.path, "-o", tmp_path / "x", says="dimensions"
    )


def test_align_says_how_far_given_texts_moved(model, other_model, tmp_path):
    texts, path, output = NEW_TEXT[-200:], tmp_path / "texts.csv", tmp_path / "m"
    path.write_text("\n".join(["title", *texts]))
    command = ["align", "-m", other_model.path, "--to", model.path, "--field", "title", "-o"]
    report = json.loads(cli(*command, output, "--texts", path, "--json").stdout)
    cosines = cosines_of(model, gramvec.load(output), texts)
    expected = {"count": len(cosines), "mean_cosine": cosines.mean(), "least_cosine": cosines.min()}
    assert report["all_texts"] == pytest.approx(expected, abs=1e-4)
    assert report["texts_from"] == "the texts given"
    folder = cli(*command, output, "--texts", tmp_path, "--pattern", "*.csv", "--json")
    assert json.loads(folder.stdout) == report
    refused(*command, path, "--texts", path, says="also an input")
    refused(*command, tmp_path / "x", says="--field needs --texts")
    refused(*command, tmp_path / "x", "--texts", tmp_path / "absent.csv", says="absent.csv")
    assert not (tmp_path / "x").exists()


def grocery(lines):
    rng = np.random.default_rng(0)
    fruit = ["fresh ripe dried", "apple pear peach plum", "juice pie jam"]
    meat = ["smoked grilled frozen", "ham salmon beef chicken", "steak sausage"]
    shelves = (fruit if i % 2 else meat for i in range(lines))
    return [" ".join(rng.choice(part.split()) for part in shelf) for shelf in shelves]


def test_a_small_text_gives_its_words_their_sense(quick, starter):
    shop = quick(grocery(200), from_model=starter.path, dim=starter.dim, epochs=5)
    assert starter.similarity("apple", "macintosh") > starter.similarity("apple", "juice")
    assert shop.similarity("apple", "juice") > shop.similarity("apple", "macintosh") + 0.1
    assert {"pear", "peach", "plum"} & {found.word for found in shop.neighbors("apple")}
    assert shop.similarity("apple", "pear") > shop.similarity("apple", "beef") + 0.1
    others = ["king", "macintosh", "river"]
    assert np.array_equal(shop.vectors(others), starter.vectors(others))


def test_one_line_gives_no_word_a_new_sense(quick, starter):
    grown = quick(["an apple and a king"], from_model=starter.path, dim=starter.dim)
    assert grown.info()["origin"]["growth"]["least_cosine_to_old"] > 0.999
