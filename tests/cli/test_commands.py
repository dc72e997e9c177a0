"""Queries and shrink from the shell."""

import csv
import json

import numpy as np
import pytest
from support import cli, purity, refused, unit

import gramvec


def test_queries_agree_with_the_library(starter):
    word, *numbers = cli("vector", "kinglike").stdout.split()
    assert word == "kinglike" and np.array_equal(np.float32(numbers), starter.vector("kinglike"))
    assert float(cli("similarity", "a", "b").stdout) == pytest.approx(
        starter.similarity("a", "b"), abs=1e-4
    )
    found = cli("neighbors", "king", "-k", 3, "--exclude", "kings", "--letters-only", "--json")
    expected = starter.neighbors("king", 3, exclude=["kings"], letters_only=True)
    assert json.loads(found.stdout) == expected.as_dict()
    assert cli("neighbors", "--vector", ",".join(numbers), "-k", 1).stdout.split()[0] == (
        starter.neighbors(vector=starter.vector("kinglike"))[0].word
    )
    assert "'receive'" in cli("neighbors", "recieve").stderr
    assert "'receive'" in cli("similarity", "king", "recieve").stderr
    assert cli("explain", "king").stdout.startswith("<ki\t")


def test_the_model_comes_from_the_environment(model):
    assert model.fingerprint in cli("info", env={"GRAMVEC_MODEL": str(model.path)}).stdout


def test_bad_queries():
    refused("vector", "king", "ЖЖЖ", says="no vector for 'ЖЖЖ'")
    refused("vector", "", says="empty")
    refused("vector", "\udcff", says="surrogate")
    refused("neighbors", "king", "-k", 0, says="k must be")
    refused("neighbors", "--vector", "1,x", says="--vector")


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--precision float16",
        "--dim 14",
        "--max-ngrams 500",
        "--max-words 500",
        "--max-size 90kB",
    ],
)
def test_shrink_reports_what_it_loses(model, tmp_path, flags):
    result = cli("shrink", "-m", model.path, "-o", tmp_path / "m", "--json", *flags.split())
    report, small = json.loads(result.stdout), gramvec.load(tmp_path / "m")
    assert report["bytes"]["after"] == small.path.stat().st_size < report["bytes"]["before"] * 0.75
    assert purity(small) > 0.9
    assert (
        report["known_words"]["mean_cosine"] > 0.98 and report["unseen_words"]["mean_cosine"] > 0.85
    )
    if small.dim == model.dim:
        words = [word + "ly" for word in model.words[:100]]
        a, b = (unit(m.vectors(words, oov="ngrams")) for m in (model, small))
        assert np.sum(a * b, axis=1).mean() > 0.95
    if "size" in flags:
        assert 80_000 < report["bytes"]["after"] <= 90_000


def test_impossible_shrinking(model, tmp_path):
    for flags, says in (
        ("--dim 99", "at most"),
        ("--max-size 100", "no model fits"),
        ("--max-size x", "size"),
    ):
        refused("shrink", "-m", model.path, "-o", tmp_path / "m", *flags.split(), says=says)
    assert not list(tmp_path.iterdir())


def test_neighbors_of_many_words_make_a_table(starter, tmp_path):
    (tmp_path / "words.txt").write_text("\ufeffcar\r\n\r\ngoverment\r\nЖЖЖ\r\n", encoding="utf-8")
    cli("neighbors", "king", "--file", tmp_path / "words.txt", "-k", 2, "-o", tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["word"] for row in rows] == ["king"] * 2 + ["car"] * 2 + ["goverment"] * 2 + ["ЖЖЖ"]
    best = starter.neighbors("car")[0].word
    assert (rows[2]["neighbor"], int(rows[2]["neighbor_count"])) == (best, starter.count(best))
    assert (rows[4]["corrected"], rows[6]["source"]) == ("government", "none")
    assert (
        cli("neighbors", "king", "car", "-k", 1).stdout.splitlines()[2].startswith(f"car\t{best}")
    )
    lines = cli("neighbors", "king", "car", "--json").stdout.splitlines()
    assert json.loads(lines[1]) == starter.neighbors("car").as_dict()
    refused("neighbors", "king", "car", "--text", "a", says="leave out --text")
    refused("neighbors", "king", "woman", "--negative", "man", says="each after --positive")
    refused("neighbors", "--file", tmp_path / "t.csv", "-o", tmp_path / "t.csv", says="an input")


def test_info_says_how_well_a_text_is_covered(tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "id,title\n1,The zorblat king\n2,A Zorblat ЖЖЖ\n", encoding="utf-8"
    )
    report = json.loads(cli("info", "--text", path, "--field", "title", "--json").stdout)["text"]
    assert (report["tokens"], report["unseen_share"]) == (6, 0.5)
    assert list(report["commonest_unseen"].items()) == [("zorblat", 2), ("жжж", 1)]
    refused("info", "--field", "title", says="needs --text")
