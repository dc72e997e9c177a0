"""The model's file: whole, damaged and of earlier versions."""

import contextlib
import json
import mmap
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy
from support import ROOT, refused

import gramvec


def test_safetensors_opens_the_file_and_nothing_is_copied(model):
    arrays = safetensors.numpy.load_file(model.path)
    assert np.array_equal(arrays["lexicon.vectors.values"], model.vectors(model.words))
    for name, array in model.file.arrays.items():
        assert name.endswith(".gap") or not array.size or array.ctypes.data % 64 == 0
    assert np.shares_memory(model.tables.lexicon.ngrams.rows.values, model.file.content)
    assert isinstance(model.file.content.base.obj, mmap.mmap)


def test_loading_imports_no_compiler():
    code = "import gramvec, sys; gramvec.load().info(); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_bad_files_are_named(model, tmp_path):
    whole, path = model.path.read_bytes(), tmp_path / "bad"
    for content, says in (
        (b"", "not a gramvec model"),
        (b"plain text " * 50, "gramvec import"),
        (whole[:200], "truncated"),
        (whole[:-1], "truncated"),
        (whole.replace(b'"version":"2"', b'"version":"3"'), "upgrade"),
        (whole[:-1] + b"\1", "does not match its fingerprint"),
    ):
        path.write_bytes(content)
        refused("info", "--verify", "-m", path, says=says)
    refused("info", "-m", tmp_path / "missing", says="No such file")
    refused("info", "-m", tmp_path, says="cannot open")


def answers_after_damage(model, ask, folder):
    """How many of 300 damaged copies answer. The others must raise one of our errors."""
    rng, whole, answered = random.Random(0), model.path.read_bytes(), 0
    start = model.file.content.ctypes.data
    regions = [(a.ctypes.data - start, a.nbytes) for a in model.file.arrays.values() if a.size]
    for trial in range(300):
        damaged = bytearray(whole)
        at, size = rng.choice([(0, regions[0][0])] * 6 + regions)
        for _ in range(rng.choice([1, 10, 1000]) if at else 1):
            place = at + rng.randrange(rng.choice([size, min(size, 16)]))
            damaged[place] = rng.choice(b"\0\xff\x7f09")
        (path := folder / str(trial)).write_bytes(damaged)
        with contextlib.suppress(gramvec.GramvecError), np.errstate(all="ignore"):
            ask(gramvec.load(path))
            answered += 1
        path.unlink()
    return answered


def test_damage_never_crashes_a_query(model, tmp_path):
    words = [model.words[0], model.words[1] + "x", model.words[2][1:]]

    def ask(opened):
        opened.lookups(words).as_dicts(words)
        opened.neighbors_batch(words)
        opened.neighbors_batch(words, prefix="b")
        opened.embed(words)

    assert answers_after_damage(model, ask, tmp_path) > 150


def test_nor_does_damage_to_the_tables_of_version_2(tmp_path):
    """This model has rare and dropped words, a phrase, pairs and items."""
    words = ["xq-4711", "kingdoms", "recieve", "mulch", "hard drive", "royal kingg"]

    def ask(opened):
        opened.lookups(words).as_dicts(words)
        opened.embed([*words, "a royal hard drive"])
        opened.correct_batch([*words, "royalking thro ne"])
        opened.search_batch(words, where={"kind": "disk"})
        opened.lookup("zorb", examples=["the royal zorb has a crown"])

    stored = gramvec.load(ROOT / "tests" / "format-2" / "int8.gramvec")
    assert answers_after_damage(stored, ask, tmp_path) > 150


def test_format_version_1_still_opens(tmp_path):
    folder = ROOT / "tests" / "format-1"
    expected = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    for name, answers in expected.items():
        stored = gramvec.load(shutil.copy(folder / name, tmp_path))
        stored.verify()
        for word, answer in answers.items():
            np.testing.assert_allclose(stored.vector(word), answer["vector"], atol=1e-6)
            assert stored.lookup(word).source == answer["source"]
            assert stored.neighbors(word, 1)[0].word == answer["neighbor"]


@pytest.mark.parametrize("name", ["float32.gramvec", "float16.gramvec", "int8.gramvec"])
def test_format_version_2_still_opens(name):
    folder = ROOT / "tests" / "format-2"
    stored = gramvec.load(folder / name)
    stored.verify()
    for word, answer in json.loads((folder / "expected.json").read_text("utf-8"))[name].items():
        found = stored.lookup(word, oov="full" if answer["source"] == "rare" else "ngrams")
        assert found.source == answer["source"]
        np.testing.assert_allclose(found.vector, answer["vector"], atol=1e-6)
    assert stored.search("drive", where={"kind": "disk"})[0].id == "b"
    assert stored.correct("recieve mail").text == "receive mail"
