"""One record in is one record out, with its id."""

import csv
import json
import uuid

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gramvec import BadInput
from gramvec.files import input_file
from gramvec.files.read_options import ReadOptions
from gramvec.files.tables import read_records


def records(path, field="text", id_field=None, **options):
    batches = read_records([path], ReadOptions(field=field, **options), id_field)
    return [pair for batch in batches for pair in zip(batch.ids, batch.texts, strict=True)]


@pytest.fixture(params=[5, 1 << 18], ids=["small pieces", "one piece"])
def read(request, tmp_path, monkeypatch):
    monkeypatch.setattr(input_file, "PIECE_CHARACTERS", request.param)

    def read_text(name, text, **options):
        (tmp_path / name).write_text(text, encoding=options.get("encoding", "utf-8"))
        return records(tmp_path / name, **options)

    return read_text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "id,text\na,tea\nb,cup"),
        ("t.csv", "ID,Text,\na,tea,\n\nb,cup,\n,,\n"),
        ("t.csv", 'Stock list;\n\n"text";"id"\n"tea";"a"\n"cup";"b"\n'),
        ("t.csv", 'id, text\na, "tea"\nb, "cup"\n'),
        ("t.csv", "id, text\n a , tea\nb, cup \n"),
        ("t.csv", "id,text,price\na,tea,1\nb,cup,2\nTotal,,3\n"),
        ("t.csv", "```csv\nid,text\na,tea\nb,cup\n```\n"),
        ("t.txt", "id\ttext\tnote\na\ttea\nb\tcup\n"),
        ("t.jsonl", '{"id":"a","text":"tea","price":NaN}\n\n{"Text":["cup"],"id":"b"}'),
        ("t.json", '[{"id":"a","text":"tea"},{"id":"b","text":"cup"}]'),
        ("t.json", '{\n "id": "a",\n "text": "tea"\n}\n{\n "id": "b",\n "text": "cup"\n}\n'),
    ],
    ids=range(11),
)
def test_ways_of_saving_a_table(read, name, text):
    assert read(name, text) == [("a", "tea"), ("b", "cup")]


def test_empty_records_keep_their_place(read):
    expected = [(1, "tea"), (2, ""), (3, "cup")]
    for text in ('text\ntea\n""\ncup\n', "text\ntea\n\ncup\n\n", "text,n\ntea,1\n,\ncup,3\n"):
        assert read("t.csv", text) == expected
    assert read("t.jsonl", '{"text":"tea"}\n{}\n{"text":"cup"}') == expected
    assert read("t.txt", "tea\n\ncup\n", field=()) == expected


def test_a_text_may_be_called_total(read):
    assert read("t.csv", "text,note\nTotal,\n,\n") == [(1, "Total"), (2, "")]


def test_quote_marks_in_tsv(read):
    texts = ['"Tall lamp', "rug", 'shelf 30"', '"Yes," he said', '"No."', '"never closed', "end"]
    rows = "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [text for _, text in read("t.tsv", "id\ttext\n" + rows)] == texts
    quoted = 'id\ttext\n1\t"two\nlines"\n2\t"a ""b"""\n'
    assert read("t.tsv", quoted) == [("1", "two\nlines"), ("2", 'a "b"')]


def test_ambiguous_quoting_is_for_the_user_to_settle(read):
    text = 'text\n"Tall lamp\nshelf 30"\n'
    with pytest.raises(BadInput, match=r"lines 2 to 3.*--quoting csv or --quoting none"):
        read("t.tsv", text)
    assert read("t.tsv", text, quoting="csv") == [(1, "Tall lamp\nshelf 30")]
    assert read("t.tsv", text, quoting="none") == [(1, '"Tall lamp'), (2, 'shelf 30"')]


@settings(max_examples=150)
@given(
    texts=st.lists(st.text('a ,"\n\té'), min_size=1, max_size=6),
    form=st.sampled_from(["csv", "quoted tsv", "plain tsv", "jsonl", "json"]),
    piece=st.sampled_from([7, 1000]),
)
def test_written_records_come_back(tmp_path_factory, texts, form, piece):
    path = tmp_path_factory.getbasetemp() / f"table.{form.split()[-1]}"
    if "tsv" in form:
        texts = [text.replace("\t", " ") for text in texts]
    if form == "plain tsv":
        texts = [text.replace("\n", " ") for text in texts]
    rows = [{"id": str(n), "text": text} for n, text in enumerate(texts)]
    with path.open("w", newline="", encoding="utf-8") as file:
        if form == "plain tsv":
            file.write("id\ttext\n" + "".join("{id}\t{text}\n".format(**row) for row in rows))
        elif "json" in form:
            file.write(json.dumps(rows) if form == "json" else "\n".join(map(json.dumps, rows)))
        else:
            writer = csv.DictWriter(file, rows[0], delimiter="," if form == "csv" else "\t")
            writer.writeheader()
            writer.writerows(rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(input_file, "PIECE_CHARACTERS", piece)
        found = records(path)
    assert [id_ for id_, _ in found] == [row["id"] for row in rows]
    for (_, text), written in zip(found, texts, strict=True):
        ignored = '" ' if form == "plain tsv" else " "  # quotes around a whole value are dropped
        assert text.translate(dict.fromkeys(map(ord, ignored))) == written.translate(
            dict.fromkeys(map(ord, ignored))
        )


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("t.csv", "id,text\n1,tea, hot\n", "record 1: 3 values"),
        ("t.csv", 'id,text\n1,tea\n2,"cup\n3,mug\n', "line 3: broken quotes"),
        ("t.csv", "id,text\n1,tea\n,cup\n", "record 2: no 'id'"),
        ("t.csv", "text,text\na,b\n", "more than one"),
        ("t.json", '[{"text":"tea"},\n', "cut short"),
        ("t.json", '[{"text":"tea"},\n{"text":"cu', "line 2"),
        ("t.jsonl", '{"text":"tea"}\n5\n', "line 2"),
        ("t.jsonl", '{"text":"tea"}\n{"id":1,"text":"cup"}\n', "'id'"),
        ("t.jsonl", '{"item":{"text":"tea"}}', "among 'item.text'"),
        ("t.xlsx", "PK", "save its sheet as"),
    ],
    ids=range(10),
)
def test_bad_tables(read, name, text, says):
    with pytest.raises(BadInput, match=says):
        read(name, text)


def test_nested_and_kept_fields(tmp_path):
    rows = [{"item": {"sku": 0, "name": "tea"}, "tags": [{"t": "a"}, {"t": "b"}], "price": 1.5}]
    (tmp_path / "t.jsonl").write_text(json.dumps(rows[0]))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "t.parquet")
    options = ReadOptions(field=("item.name", "tags.t"))
    for name in ("t.jsonl", "t.parquet"):
        found = list(read_records([tmp_path / name], options, "item.sku", keep=["price"]))
        assert found == [([0], ["tea\na b"], {"price": [1.5]})]


def test_binary_columns_of_parquet(tmp_path):
    keys = [b"0123456789abcdef", uuid.UUID(int=255).bytes]
    table = {"id": keys, "sku": [b"A-1", "É-2".encode()], "text": [b"tea", None]}
    pyarrow.parquet.write_table(pyarrow.table(table), path := tmp_path / "t.parquet")
    assert records(path) == [(keys[0].hex(), "tea"), (keys[1].hex(), "")]
    assert records(path, id_field="sku") == [("A-1", "tea"), ("É-2", "")]


def test_a_bad_byte_far_into_a_file_is_placed_on_its_line(tmp_path):
    path = tmp_path / "texts.txt"
    path.write_bytes("a line with é in it, and some more words\n".encode() * 10_000 + b"\xff")
    with pytest.raises(BadInput, match="at line 10,001"):
        list(input_file.InputFile(path).pieces())
