"""Queries, eval, embed and shrink from the shell."""

import json

import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy import stats
from support import cli, data, purity, refused, unit

import gramvec


def test_queries_agree_with_the_library(starter):
    word, *numbers = cli("vector", "kingly").stdout.split()
    assert word == "kingly" and np.array_equal(np.float32(numbers), starter.vector("kingly"))
    assert float(cli("similarity", "a", "b").stdout) == pytest.approx(
        starter.similarity("a", "b"), abs=1e-4
    )
    found = cli("neighbors", "king", "-k", 3, "--exclude", "kings", "--letters-only", "--json")
    expected = starter.neighbors("king", 3, exclude=["kings"], letters_only=True)
    assert json.loads(found.stdout) == expected.as_dict()
    assert cli("neighbors", "--vector", ",".join(numbers), "-k", 1).stdout.split()[0] == (
        starter.neighbors(vector=starter.vector("kingly"))[0].word
    )
    assert "'receive'" in cli("neighbors", "recieve").stderr
    assert cli("explain", "king").stdout.startswith("<ki\t")


def test_the_model_comes_from_the_environment(model):
    assert model.fingerprint in cli("info", env={"GRAMVEC_MODEL": str(model.path)}).stdout


def test_bad_queries():
    refused("vector", "king", "ЖЖЖ", says="no vector for 'ЖЖЖ'")
    refused("vector", "", says="empty")
    refused("vector", "\udcff", says="surrogate")
    refused("neighbors", "king", "-k", 0, says="k must be")
    refused("neighbors", "--vector", "1,x", says="--vector")


def test_eval_of_pairs_agrees_with_scipy(starter, tmp_path):
    pairs = [("King", "queen", 9), ("car", "truck", 8), ("cat", "kinglike", 1), ("sun", "tax", 1)]
    pairs += [("kinglike", "king", 7), ("dogish", "dog", 6)]
    (tmp_path / "p.csv").write_text(
        "Word 1,Word 2,Score\n" + "".join("{},{},{}\n".format(*p) for p in pairs)
    )
    [report] = json.loads(cli("eval", tmp_path / "p.csv", "--json").stdout)
    for name, chosen in (("score", pairs), ("unseen_score", pairs[2:3] + pairs[4:])):
        cosines = [starter.similarity(a, b) for a, b, _ in chosen]
        expected = stats.spearmanr(cosines, [score for *_, score in chosen]).statistic
        assert report[name] == pytest.approx(100 * expected, abs=0.01)
    assert (report["coverage"], report["unseen_items"]) == (1, 3)
    (tmp_path / "p.csv").write_text("a,b,1\na,b\na,b,2\n")
    refused("eval", tmp_path / "p.csv", says="line 2")
    (tmp_path / "p.csv").write_text("king,queen,n/a\na,b,2\n")
    refused("eval", tmp_path / "p.csv", says="line 1")


def test_eval_of_analogies_agrees_with_gensim(starter, tmp_path):
    lines = data("eval/en-analogy-google.txt").read_text().splitlines()
    (path := tmp_path / "q.txt").write_text(
        "\n".join(x for i, x in enumerate(lines) if i % 20 == 0 or ":" in x)
    )
    peer = KeyedVectors(starter.dim)
    peer.add_vectors(starter.words, starter.vectors(starter.words))
    [report] = json.loads(cli("eval", path, "--json").stdout)
    assert report["score"] == pytest.approx(
        100 * peer.evaluate_word_analogies(path, 30_000)[0], abs=0.2
    )


def test_embed_keeps_rows_and_ids(starter, tmp_path):
    texts = ["red shoes", "", "ЖЖЖ", "a king"]
    expected, lines, table = starter.embed(texts), tmp_path / "t.txt", tmp_path / "t.jsonl"
    lines.write_text("\n".join(texts), encoding="utf-8")
    ids = [7, "a\tb", "c\\", "d"]
    table.write_text(
        "\n".join(json.dumps({"id": i, "t": t}) for i, t in zip(ids, texts, strict=True))
    )

    cli("embed", table, "--field", "t", "-o", tmp_path / "v.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "v.npy"), expected)
    assert list(map(json.loads, (tmp_path / "v.ids.jsonl").read_text().splitlines())) == ids

    rows = list(map(json.loads, cli("embed", lines, "-o", "-").stdout.splitlines()))
    assert [(row["id"], row["vector"] is None) for row in rows] == [(1, 0), (2, 1), (3, 1), (4, 0)]
    np.testing.assert_array_equal(np.float32(rows[3]["vector"]), expected[3])

    copied = cli(
        "embed", table, "--field", "t", "-o", "-", "--format", "pgvector"
    ).stdout.splitlines()
    assert copied[1:3] == ["a\\tb\t\\N", "c\\\\\t\\N"]
    np.testing.assert_array_equal(np.float32(json.loads(copied[0].split("\t")[1])), expected[0])
    refused("embed", table, "-o", tmp_path / "x.npy", says="--field among 'id', 't'")
    refused("embed", table, "--field", "t", "-o", table, says="also an input")
    assert not list(tmp_path.glob("*x.*"))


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
    assert report["bytes"]["after"] == small.path.stat().st_size < report["bytes"]["before"] * 0.7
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
