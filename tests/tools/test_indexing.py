"""Putting items into a model, from Python and the shell, and keeping them there."""

import json
import shutil

import numpy as np
import pytest
from support import ROOT, cli, refused, topic_text

import gramvec
from gramvec_trainer import train

CSV = 'sku,title,brand\n007,Red shoes,acme\nb2,"Blue\tshirt,\nlong",acme\nc3,Red shirt,zed\n'


@pytest.fixture
def shop(model, tmp_path):
    (table := tmp_path / "products.csv").write_text(CSV)
    flags = ["--field", "title", "--id-field", "sku", "--keep", "brand"]
    assert cli("index", table, "-m", model.path, *flags, "-o", tmp_path / "shop").exit_code == 0
    return tmp_path / "shop"


@pytest.mark.parametrize(
    ("items", "options", "expected"),
    [
        (iter(["red shoes", "blue shirt"]), {}, 2),
        ([("a", "red shoes"), (np.int64(0), "blue shirt")], {}, 0),
        ({"a": "red shoes", "b": "blue shirt"}, {}, "b"),
        ([{"text": "red shoes"}, {"text": "blue shirt"}], {}, 2),
        ([{"id": "9", "text": "blue shirt"}], {}, "9"),
        ([{"n": 2**63, "a": "blue", "b": "shirt"}], {"field": ["a", "b"], "id_field": "n"}, 2**63),
    ],
)
def test_items_in_every_form(model, tmp_path, items, options, expected):
    best = gramvec.index(items, tmp_path / "m", model=model.path, **options).search("blue shirt")[0]
    assert (best.id, type(best.id), best.text.split()) == (
        expected,
        type(expected),
        ["blue", "shirt"],
    )


@pytest.mark.parametrize(
    ("items", "options", "says"),
    [
        ([], {}, "no items"),
        (["", "?"], {}, "no item has a letter"),
        ([(1, "a"), (2, "b"), ("1", "c")], {}, "items 1 and 3 both have the id '1'"),
        ([(None, "a")], {}, "an id must be"),
        ([(float("nan"), "a")], {}, "an id must be"),
        ([(2**70, "a")], {}, "item 1 cannot be stored"),
        (["a", "\ud800"], {}, "item 2 cannot be stored"),
        (["a", None], {}, "item 2: its text must be"),
        (["a", (1, "b")], {}, "some items have an id"),
        ([{"title": "a"}], {}, "no field 'text'.*title"),
        ([{"text": "a"}], {"keep": "brand"}, "no field 'brand'"),
        (["a"], {"keep": "brand"}, "not a dict"),
        ("missing.csv", {}, "no such file"),
        (7, {}, "a path or an iterable"),
    ],
)
def test_bad_items_are_named_and_nothing_is_written(model, tmp_path, items, options, says):
    with pytest.raises(gramvec.BadInput, match=says):
        gramvec.index(items, tmp_path / "m", model=model, **options)
    assert not list(tmp_path.iterdir())


def test_the_model_is_unchanged_and_old_items_are_replaced(model, shop, tmp_path):
    again = gramvec.index(["ᚠᚢᚦ"], tmp_path / "again", model=shop)
    again.verify()
    assert [hit.text for hit in again.search("ᚠᚢᚦ red shoes")] == ["ᚠᚢᚦ"]
    assert (again.info()["items"], again.info()["item_fields"]) == (1, [])
    for name, array in model.file.arrays.items():
        assert np.array_equal(again.file.arrays[name], array)
    with pytest.raises(gramvec.BadInput, match="also an input"):
        gramvec.index(["a"], shop, model=shop)


def test_a_version_1_model_and_an_imported_one_take_items(model, tmp_path):
    old = gramvec.load(shutil.copy(ROOT / "tests" / "format-1" / "int8.gramvec", tmp_path))
    gramvec.export_model(model, tmp_path / "words.vec", "vec")
    gramvec.import_model(tmp_path / "words.vec", tmp_path / "imported")
    for base in (old, gramvec.load(tmp_path / "imported")):
        indexed = gramvec.index(["Red (shoes)", "Blue shirt"], tmp_path / "m", model=base)
        assert indexed.search("SHOES")[0].id == 1
        assert np.array_equal(indexed.embed(base.words[:5]), base.embed(base.words[:5]))


def test_shrink_align_and_growth_keep_the_items(model, other_model, corpus, tmp_path):
    lines = topic_text(50).splitlines()
    items = [{"text": line, "odd": i % 2} for i, line in enumerate(lines)]
    indexed = gramvec.index(items, tmp_path / "m", model=model, keep="odd")
    gramvec.shrink(indexed, tmp_path / "small", dim=8, max_words=100)
    gramvec.align(indexed, other_model, tmp_path / "aligned")
    train(corpus, tmp_path / "grown", from_model=indexed.path, epochs=1, threads=1, quiet=True)
    for name in ("small", "aligned", "grown"):
        best = gramvec.load(tmp_path / name).search(lines[3], where={"odd": 1})[0]
        assert best == (4, pytest.approx(1, abs=1e-3), lines[3], {"odd": 1})


def test_the_command_prints_a_row_for_each_hit(shop):
    def rows(*arguments):
        printed = cli("search", "-m", shop, *arguments).stdout
        return [line.split("\t") for line in printed.splitlines()]

    assert rows("red shoes", "-k", 1) == [["007", "1.0000", "Red shoes"]]
    assert rows("red", "shirt", "--where", "brand=zed") == [["c3", "1.0000", "Red shirt"]]
    assert rows("blue")[0][::2] == ["b2", "Blue shirt, long"]
    assert rows("--like", "007")[0][0] == "c3"
    assert rows("zzz", "--min-score", 0.5) == []
    reply = json.loads(cli("search", "-m", shop, "red shoes", "--json").stdout)
    assert reply == gramvec.load(shop).search("red shoes").as_dict()
    assert reply["items"][0]["fields"] == {"brand": "acme"}


def test_a_file_is_matched_against_the_index(shop, tmp_path):
    (queries := tmp_path / "theirs.jsonl").write_text(
        '{"id": 10, "name": "shoes red"}\n{"id": 11, "name": "zzz"}\n'
    )
    command = ["search", "-m", shop, "-k", 1, "--min-score", 0.5]
    from_file = [*command, "--queries", queries, "--field", "name"]
    assert cli(*from_file).stdout == "10\t007\t1.0000\tRed shoes\n11\t\t\t\n"
    replies = map(json.loads, cli(*from_file, "--json").stdout.splitlines())
    assert [(r["id"], [item["id"] for item in r["items"]]) for r in replies] == [
        (10, ["007"]),
        (11, []),
    ]
    assert cli(*command, "-", input="red shirt\n").stdout == "1\tc3\t1.0000\tRed shirt\n"


def test_the_commands_name_what_is_wrong(model, shop, tmp_path):
    refused("search", "red", "-m", model.path, says="no items")
    refused("search", "-m", shop, says="give one of")
    refused("search", "red", "-m", shop, "--where", "brand", says="FIELD=VALUE")
    refused("search", "red", "-m", shop, "--where", "size=9", says="Kept fields: 'brand'")
    refused("search", "red", "-m", shop, "--field", "title", says="--queries")
    index = ["index", tmp_path / "products.csv", "-m", model.path, "-o", tmp_path / "m"]
    refused(*index, says="choose with --field")
    refused(*index, "--field", "title", "--id-field", "brand", says="both have the id 'acme'")
