"""Spelling repair mends typos, and leaves real words alone."""

from pathlib import Path

import pytest
from support import data, topic_stems, topic_text

import gramvec
from gramvec.tools.evaluate import evaluate
from gramvec.tools.shrinking import shrink

DICTIONARY = Path("/usr/share/dict/american-english")
MOST_REPLACED = 0.003


@pytest.fixture(scope="module")
def dictionary():
    if not DICTIONARY.exists():
        pytest.skip("needs Debian's wamerican")
    return [word for word in DICTIONARY.read_text().split() if word.isalpha() and word.islower()]


def replaced(model, words):
    """The share of the unseen ones."""
    sources = [found.source for found in model.lookups(words) if not found.in_vocab]
    return sources.count("spelling") / len(sources)


def test_real_words_are_hardly_ever_replaced(starter, dictionary):
    assert replaced(starter, dictionary) <= MOST_REPLACED
    for word in ("mulch", "sneakers", "spatula"):
        assert starter.lookup(word).corrected is None
    assert starter.similarity("spatula", "spatial") < 0.9


def test_a_doubtful_guess_is_only_suggested(starter, dictionary):
    suggested = [found for found in starter.lookups(dictionary) if found.suggestion]
    doubtful = next(found for found in suggested if not found.in_vocab)
    assert doubtful.source != "spelling" and doubtful.suggestion in starter


def test_no_change_of_vocabulary_makes_repair_bolder(starter, dictionary, quick, tmp_path):
    grown = quick(["a zorblat and a king"], from_model=starter.path, freeze=True, dim=starter.dim)
    assert replaced(grown, dictionary) <= replaced(starter, dictionary) * 1.05
    shrink(starter, tmp_path / "small", max_words=8000, max_ngrams=8000)
    assert replaced(gramvec.load(tmp_path / "small"), dictionary) <= MOST_REPLACED


@pytest.mark.parametrize(
    ("typo", "meant"),
    [("recieve", "receive"), ("goverment", "government")],
)
def test_misspellings_are_repaired(starter, typo, meant):
    found = starter.neighbors(typo)
    assert (found.query.source, found.query.corrected, found[0].word) == ("spelling", meant, meant)
    assert starter.lookup(typo, oov="ngrams").source == "ngrams"


@pytest.mark.parametrize("word", ["kingly", "kinglike", "unfriendliness", "episode's", "rtx4090"])
def test_new_words_are_left_alone(starter, word):
    assert starter.lookup(word).corrected is None


def test_many_listed_misspellings_are_repaired(starter):
    report = evaluate(starter, data("eval/en-misspellings-wikipedia.tsv"))
    assert report["unseen_score"] > 35


def test_words_that_are_typed_without_their_accents(quick, tmp_path):
    meant = {"KIRMIZI": "kırmızı", "guclu": "güçlü", "prilis": "příliš", "prefere": "préféré"}
    model = quick([" ".join(meant.values())] * 30 + topic_text(2000).splitlines())
    assert {word: model.lookup(word).corrected for word in meant} == meant
    assert model.correct("Guclu prilis").text == "Güçlü příliš"
    indexed = gramvec.index(["gülcü", "güçlü", "uclu"], tmp_path / "items")
    assert indexed.search("guclu")[0].text == "güçlü"


def test_a_query_log(quick):
    """A frequent typo keeps its vector, gets a suggestion, and is no one's correction."""
    a, b = (topic[0] for topic in topic_stems()[:2])
    text = (
        topic_text(4000).replace(f"{a} ", "headphones ").replace(f"{b} ", "правительство rtx4080 ")
    )
    log = quick(text.replace("headphones", "headphnoes", 8).splitlines(), epochs=5)
    typo = log.lookup("headphnoes")
    assert (typo.source, typo.suggestion) == ("vocabulary", "headphones")
    assert log.lookup("headphones").suggestion is None
    assert log.lookup("headphnoess").corrected != "headphnoes"
    assert log.lookup("правитлеьство").corrected == "правительство"
    assert log.lookup("rtx4090").source == "ngrams"
