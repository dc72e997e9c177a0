"""`gramvec embed`: what it writes, and the model that it writes it with."""

import gzip
import json
import shutil
import subprocess

import numpy as np
import pytest
from support import GRAMVEC, cli, refused

from gramvec.files.read_options import ReadOptions
from gramvec.query.threads import LIMITS
from gramvec.tools import embed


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


def test_long_ids_and_the_fingerprint_are_written(starter, tmp_path):
    ids = [10**30 + 1, 10**30 + 2, 0]
    (tmp_path / "t.jsonl").write_text("".join(f'{{"id": {n}, "t": "tea"}}\n' for n in ids))
    result = cli("embed", tmp_path / "t.jsonl", "--field", "t", "-o", tmp_path / "v.jsonl.gz")
    lines = gzip.decompress((tmp_path / "v.jsonl.gz").read_bytes()).splitlines()
    written = [(row["id"], row["fingerprint"]) for row in map(json.loads, lines)]
    assert written == [(n, starter.fingerprint) for n in ids]
    assert starter.fingerprint in result.stderr


def test_a_folder_is_numbered_through(starter, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for name, text in {"a.txt": "tea\ncup\n", "b.md": "skipped\n", "c.txt": "king"}.items():
        (folder / name).write_text(text)
    cli("embed", folder, "--pattern", "*.txt", "-o", tmp_path / "v.npy")
    np.testing.assert_array_equal(
        np.load(tmp_path / "v.npy"), starter.embed(["tea", "cup", "king"])
    )
    assert (tmp_path / "v.ids.jsonl").read_text() == "1\n2\n3\n"


def test_a_damaged_model_leaves_nothing(model, tmp_path):
    content = bytearray(model.path.read_bytes())
    content[len(content) // 2] ^= 1
    (tmp_path / "m").write_bytes(content)
    (tmp_path / "t").write_text("tea\n")
    refused("embed", tmp_path / "t", "-m", tmp_path / "m", "-o", tmp_path / "v.npy", says="damaged")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "t"]


@pytest.mark.parametrize("cut", [False, True])
def test_overwriting_the_model_changes_nothing(model, other_model, tmp_path, cut):
    shutil.copy(model.path, path := tmp_path / "m")
    command = [*GRAMVEC, "embed", "-", "-m", path, "-o", tmp_path / "v.npy"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        assert model.fingerprint in run.stderr.readline()
        path.write_bytes(b"" if cut else other_model.path.read_bytes())
        run.communicate("\n".join(model.words))
    assert run.returncode == 0
    np.testing.assert_array_equal(np.load(tmp_path / "v.npy"), model.embed(model.words))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m", "v.ids.jsonl", "v.npy"]


def test_batches_from_several_threads_are_written_in_order(starter, tmp_path, monkeypatch):
    monkeypatch.setattr(embed, "BATCH_TEXTS", 7)
    monkeypatch.setattr(LIMITS, "threads", 3)
    texts = [" ".join(starter.words[i : i + 1 + i % 40]) for i in range(100, 600)]
    (tmp_path / "texts.txt").write_text("\n".join(texts), encoding="utf-8")
    embed.embed_file(None, tmp_path / "texts.txt", tmp_path / "out.npy", "npy", ReadOptions())
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), starter.embed(texts))
    assert (tmp_path / "out.ids.jsonl").read_text().split() == [str(i) for i in range(1, 501)]
