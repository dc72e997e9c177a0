"""Text as people have it gives the vocabulary of a clean file."""

import csv
import glob
import json
import lzma
import os
import subprocess
import threading
import unicodedata

import pyarrow
import pyarrow.parquet
import pytest
from support import DIM, GRAMVEC, data
from xopen import xopen

import gramvec

LINES = ["the café sells crème brûlée", 'she said "naïve, très naïve"', "the end of the café"]
TEXT = "\n".join(LINES) + "\n"


@pytest.fixture
def clean(quick):
    return quick(LINES, "clean").fingerprint


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT,
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", "\n\n \n"),
        TEXT.rstrip(),
        TEXT.replace(" s", "\u00a0s").replace(" c", "\u2009c"),
        unicodedata.normalize("NFD", TEXT),
    ],
    ids=["bom", "crlf", "cr", "blank", "unended", "spaces", "decomposed"],
)
def test_ways_of_saving(quick, clean, tmp_path, text):
    (tmp_path / "t.txt").write_bytes(text.encode())
    assert quick(tmp_path / "t.txt").fingerprint == clean


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_compression(quick, clean, tmp_path, suffix):
    path = tmp_path / f"t.txt{suffix}"
    with xopen(path, "wb") as file:
        file.write(TEXT.encode())
    assert quick(path).fingerprint == clean
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(gramvec.BadInput, match="cannot read"):
        quick(path)


@pytest.mark.parametrize("name", ["cp1252", "utf-16"])
def test_other_encodings_need_naming(quick, clean, tmp_path, name):
    (path := tmp_path / "t.txt").write_bytes(TEXT.encode(name))
    for corpus in (path, tmp_path):
        with pytest.raises(gramvec.BadInput, match=r"t\.txt .* line 1.*--encoding"):
            quick(corpus)
    assert quick(path, encoding=name).fingerprint == clean


def test_folders_and_several_files(quick, clean, tmp_path):
    folder = tmp_path / "texts"
    (folder / ".git").mkdir(parents=True)
    (folder / "z").mkdir()
    paths = [folder / "a.txt", folder / "b", folder / "z" / "c.md"]
    for path, line in zip(paths, LINES, strict=True):
        path.write_text(line, encoding="utf-8")
    for junk in (".hidden", ".git/config"):
        (folder / junk).write_text("junk words")
    (folder / "logo.png").write_bytes(b"\x89PNG\0\0 junk words")
    assert quick(folder).fingerprint == quick(list(map(str, paths))).fingerprint == clean
    with pytest.raises(gramvec.BadInput, match=r"missing\.txt"):
        quick([str(paths[0]), "missing.txt"])


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for name, line in zip(["a.txt", "b c.txt", "d.txt"], LINES, strict=True):
        (folder / name).write_text(line, encoding="utf-8")
    return folder


def test_any_iterable_of_paths_names_files(quick, folder):
    counts = quick(LINES).count("the"), quick(LINES).count("said")
    names = glob.iglob(f"{folder}/*.txt")  # noqa: PTH207 - it yields strings
    for paths in (names, folder.glob("*.txt"), set(folder.iterdir()), [folder, folder / "a.txt"]):
        model = quick(paths)
        assert (model.count("the"), model.count("said")) == counts
    with pytest.raises(gramvec.BadInput, match="gone away"):
        quick(iter([str(folder / "a.txt"), "gone away.txt"]))


def test_a_stray_table_is_skipped_and_a_data_set_is_not(quick, clean, folder, capsys):
    (folder / "index.csv").write_text("name,size\na.txt,30\n")
    assert quick(folder, quiet=False).fingerprint == clean
    assert "index.csv" in capsys.readouterr().err
    for path in folder.glob("*.txt"):
        path.rename(folder / f"README {path.name}")
    with pytest.raises(gramvec.BadInput, match="mostly tables"):
        quick(folder)


def test_patterns_choose_files(quick, clean, folder):
    (folder / "notes.log").write_text("junk words")
    assert quick(folder, pattern="**/*.TXT").fingerprint == clean
    assert quick(folder, pattern=["a*", "[bd]*"]).fingerprint == clean
    with pytest.raises(gramvec.BadInput, match="no file in"):
        quick(folder, pattern="*.md")


def test_linked_folders_are_read_once(quick, clean, folder, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (folder / "d.txt").rename(elsewhere / "d.txt")
    (tmp_path / "sibling.txt").write_text("junk words")
    for name, target in {"e": elsewhere, "f": elsewhere, "loop": folder, "up": tmp_path}.items():
        (folder / name).symlink_to(target)
    assert quick(folder).fingerprint == clean


def test_compression_is_known_by_content(quick, clean, tmp_path):
    for name, content in (("plain.gz", TEXT.encode()), ("t.gz", lzma.compress(TEXT.encode()))):
        (tmp_path / name).write_bytes(content)
        assert quick(tmp_path / name).fingerprint == clean


def test_iterables_are_read_once(quick, clean):
    assert (
        quick(iter(LINES)).fingerprint == quick(line.split() for line in LINES).fingerprint == clean
    )
    for bad in ([b"bytes"], [None], [{"text": "a b"}], ["lone \ud800"], 5):
        with pytest.raises(gramvec.BadInput):
            quick(bad)


def test_standard_input_and_pipes(quick, clean, tmp_path):
    flags = f"--dim {DIM} --min-count 1 --epochs 1 --threads 1".split()
    command = [*GRAMVEC, "train", "-", "-o", tmp_path / "piped", *flags]
    subprocess.run(command, input=lzma.compress(TEXT.encode()), check=True)
    assert gramvec.load(tmp_path / "piped").fingerprint == clean
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[TEXT.encode()], daemon=True).start()
    assert quick(pipe).fingerprint == clean


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv", "parquet"])
def test_tables_need_a_field(quick, clean, tmp_path, suffix):
    path = tmp_path / f"t.{suffix}"
    rows = [{"sku": "junk", "title": LINES[0], "body": LINES[1]}]
    rows.append({"sku": "junk", "title": None, "body": LINES[2]})
    if suffix == "parquet":
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)
    elif suffix == "jsonl":
        path.write_text("\n".join(map(json.dumps, rows)))
    else:
        with path.open("w", newline="", encoding="utf-8-sig") as file:
            writer = csv.DictWriter(file, rows[0], delimiter="," if suffix == "csv" else "\t")
            writer.writeheader()
            writer.writerows(rows)
    assert quick(path, field=["title", "body"]).fingerprint == clean
    for field in ((), "text"):
        with pytest.raises(gramvec.BadInput, match=r"--field among 'sku', 'title', 'body'"):
            quick(path, field=field)


def test_one_long_line_keeps_every_token_and_drops_absurd_ones(quick, tmp_path, capsys):
    (tmp_path / "t").write_text("alpha beta " * 150_000 + "x" * 5000 + " gamma")
    trained = quick(tmp_path / "t", quiet=False)
    assert [trained.count(word) for word in trained.words] == [150_000, 150_000, 1]
    assert "Dropped 1 token" in capsys.readouterr().err


def test_unsegmented_chinese(quick):
    trained = quick(data("corpora/zh.txt.xz"), min_count=5, epochs=5)
    assert sum(map(len, trained.words[:3000])) < 3 * 3000
    assert {"化学", "数学", "科学"} & {word for word, _ in trained.neighbors("物理学", 20)}
