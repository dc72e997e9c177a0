"""`correct`: what it mends, and what it leaves as it was typed."""

import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DIM, ROOT, cli, data, refused, topic_text

import gramvec
from gramvec.compat import export_model, import_model
from gramvec.kernels.correcting import slips
from gramvec.kernels.jit import kernel
from gramvec.query.corrections import MAX_TEXT
from gramvec.tools.shrinking import shrink
from gramvec_trainer import train

SHOP = [
    "concrete mix",
    "wire fence",
    "vinyl corner trim",
    "kitchen sink",
    "bathroom sink",
    "shower head",
    "ceiling fan",
    "garden hose",
    "garden house kit",
    "hose reel",
    "rtx4080 card",
]
ABROAD = [
    "правительство страны",
    "große straßenbahn",
    "καλός άνθρωπος",
    "istanbul üniversitesi",
    "مدرسة الحكومة",
    "विश्वविद्यालय परीक्षा",
    "北京大学 图书馆",
]


@pytest.fixture(scope="module")
def shop(starter, tmp_path_factory):
    path = tmp_path_factory.mktemp("shop") / "shop.gramvec"
    return train(SHOP * 20, path, from_model=starter.path, min_count=1, threads=1, quiet=True)


@pytest.fixture(scope="module")
def abroad(tmp_path_factory):
    lines = ABROAD * 50 + topic_text(2000).splitlines()
    path = tmp_path_factory.mktemp("abroad") / "abroad.gramvec"
    return train(lines, path, dim=DIM, epochs=1, threads=1, quiet=True)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("concret mix", "concrete mix"),
        ("vinylcorner trim", "vinyl corner trim"),
        ("wire fen ce", "wire fence"),
        ("bath room sink", "bathroom sink"),
        ("kitche nsink", "kitchen sink"),
        ("vinylcornertrim", "vinyl corner trim"),
        ("kitchinsink", "kitchen sink"),
        ("ceiling dan", "ceiling fan"),
        ("hoose reel", "hose reel"),
        ("hoose kit", "house kit"),
        ("  (Concret)\tMIX,  rtx4090 ™!\n", "  (Concrete)\tMIX,  rtx4090 ™!\n"),
        ("CONCRET MIX", "CONCRETE MIX"),
        ("Bath Room Sink", "Bathroom Sink"),
        ("Oncrete mix", "Concrete mix"),
        ("😀 é kitchen-sinkk", "😀 é kitchen-sink"),
    ],
)
def test_queries_are_mended(shop, typed, meant):
    assert shop.correct(typed).text == meant
    assert shop.correct(meant) == (meant, [])


@pytest.mark.parametrize(
    "text",
    [
        "rtx4090 card",
        "concret2 mix",
        "www.concret.com/mix",
        "concret@mix.org",
        "concret_mix",
        "ceiling FANN",
        "conCret mix",
        "bath, room sink",
        "bath\nroom sink",
        "",
        " \n?!",
    ],
)
def test_codes_and_the_rest_are_left(shop, text):
    assert shop.correct(text) == (text, [])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("«Правитлеьство» страны", "«Правительство» страны"),
        ("правительствостраны", "правительство страны"),
        ("große Straßenbhan", "große Straßenbahn"),
        ("καλός άνθρπωος", "καλός άνθρωπος"),
        ("İstanbull üniversitesi", "İstanbul üniversitesi"),
        ("مدرسة الحكموة", "مدرسة الحكومة"),
        ("विश्वविद्यलय परीक्षा", "विश्वविद्यालय परीक्षा"),
        ("北京大学 图书官", "北京大学 图书官"),
    ],
)
def test_other_scripts(abroad, typed, meant):
    assert abroad.correct(typed).text == meant


def test_ordinary_english_is_left_alone(starter):
    for text in ("mulch", "spatula", "a bag of mulch and a spatula", "sneakers for toddlers"):
        assert starter.correct(text).changes == []
    assert starter.correct("The goverment of thecountry").text == "The government of the country"
    lines = data("texts/en-stsb-test.tsv").read_text(encoding="utf-8").splitlines()
    found = starter.correct_batch(line.split("\t")[1] for line in lines)
    assert np.mean([bool(each.changes) for each in found]) < 0.04  # it has typos of its own


def test_the_threshold_and_the_words_to_leave(shop):
    text = "Concret mix, wire fen ce"
    first, second = shop.correct(text).changes
    assert first[:4] == ("Concret", "Concrete", 0, 7) and second[:4] == ("fen ce", "fence", 18, 24)
    assert shop.correct(text, leave=["CONCRET"]).changes == [second]
    assert shop.correct(text, leave={"fen"}).text == "Concrete mix, wire fen ce"
    (doubtful,) = shop.correct("hoose", threshold=0).changes
    assert 0.2 < doubtful.confidence < 0.9
    assert shop.correct("hoose", threshold=doubtful.confidence).changes == [doubtful]
    assert shop.correct("hoose", threshold=doubtful.confidence + 0.001).changes == []


WORDS = "concret mix fen ce wire Kitchn SINKK aa"
PIECES = [*WORDS.split(), *"éßςİ中4-,.('\u0301\0\n    "]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_the_changes_are_all_that_changes(shop, text):
    found, rebuilt, done = shop.correct(text, threshold=0), "", 0
    for change in found.changes:
        assert done <= change.start and text[change.start : change.end] == change.typed
        assert change.corrected != change.typed and 0 <= change.confidence <= 1
        assert not any(map(str.isdigit, change.typed))
        rebuilt, done = rebuilt + text[done : change.start] + change.corrected, change.end
    assert found.text == rebuilt + text[done:]


def test_bad_input(shop):
    for text, options, says in [
        ("a" * 1_000_000, {}, "may have 10,000 characters"),
        (None, {}, "expected a string"),
        ("\ud800", {}, "not valid Unicode"),
        ("a", {"threshold": 1.5}, "threshold must be from 0 to 1"),
        ("a", {"threshold": float("nan")}, "threshold must be"),
        ("a", {"leave": "word"}, "leave must be a list"),
        ("a", {"leave": [1]}, "leave must be a list"),
    ]:
        with pytest.raises(gramvec.BadInput, match=says):
            shop.correct(text, **options)
    long = "concret mix " * (MAX_TEXT // 12)
    assert shop.correct(long).text == long.replace("concret", "concrete")


@pytest.mark.parametrize("kind", ["fasttext", "vec", "shrunk"])
def test_imported_and_shrunk_models(model, tmp_path, kind):
    if kind == "shrunk":
        shrink(model, tmp_path / "m", max_words=200)
    else:
        export_model(model, tmp_path / "foreign", kind)
        import_model(tmp_path / "foreign", tmp_path / "m", quiet=True)
    other, word = gramvec.load(tmp_path / "m"), model.words[0]
    typo = word[:3] + word[2:]
    assert other.correct(f"{typo.title()}, {typo}").text == f"{word.title()}, {word}"
    assert not any(found.changes for found in other.correct_batch(model.words))


def test_a_version_1_model():
    old = gramvec.load(ROOT / "tests" / "format-1" / "float32.gramvec")
    assert old.correct("the kindgom").text == "the kingdom"


def test_damage_crashes_nothing(abroad, quick, tmp_path):
    grown = quick(ABROAD * 3, from_model=abroad.path)
    rng, whole, start = random.Random(0), grown.path.read_bytes(), grown.file.content.ctypes.data
    arrays = [a for name, a in grown.file.arrays.items() if a.size and "search" not in name]
    for trial, array in enumerate(arrays * 3):
        damaged = bytearray(whole)
        for _ in range(rng.choice([1, 1000])):
            damaged[array.ctypes.data - start + rng.randrange(array.nbytes)] = rng.choice(
                b"\0\xff\x7f"
            )
        (path := tmp_path / str(trial)).write_bytes(damaged)
        text = f"{grown.words[0]}{grown.words[1]} {grown.words[2][1:]} große straßenbhan"
        assert gramvec.load(path).correct(text).text
        path.unlink()


@kernel
def compared(typed, meant):
    sets = slips.letter_set(typed), slips.letter_set(meant)
    return slips.slip_cost(typed, meant), slips.within(sets[0], sets[1], 1)


@pytest.mark.parametrize(
    ("typed", "cost"),
    [
        ("ladder", 0),
        ("lader", slips.UNDOUBLED),
        ("laddr", slips.MISSING),
        ("ladderr", slips.DOUBLED),
        ("laddre", slips.SWAPPED),
        ("laddor", slips.OTHER_VOWEL),
        ("laddér", slips.ACCENT),
        ("laddet", slips.NEARBY),
        ("madder", slips.OTHER + slips.AT_START),
    ],
)
def test_the_costs_of_slips(typed, cost):
    letters = (np.array(list(map(ord, word))) for word in (typed, "ladder"))
    assert compared(*letters) == (pytest.approx(cost), True)


def test_the_command(shop):
    command = ["correct", "-m", shop.path]
    assert cli(*command, "concret mix", "wire fence").stdout == "concrete mix\nwire fence\n"
    piped = cli(*command, "-", "--leave", "fen", input="\ufeffconcret mix\r\n\r\nwire fen ce")
    assert piped.stdout == "concrete mix\n\nwire fen ce\n"
    reply = json.loads(cli(*command, "--json", "concret mix").stdout)
    assert reply == shop.correct("concret mix").as_dict()
    assert set(reply["changes"][0]) == {"typed", "corrected", "start", "end", "confidence"}
    refused(*command, "a", "--threshold", 2, says="threshold must be")
    refused(*command, "a", "b" * 20_000, says="text 2: a text to correct may have")
