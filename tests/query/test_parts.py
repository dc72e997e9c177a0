"""An unseen word leans on the known words inside it, and on the contexts that it was seen in."""

import numpy as np
import pytest
from support import topic_stems, unit

import gramvec
from gramvec.kernels.keys import all_word_marks
from gramvec.store.rare import rare_words
from gramvec.store.rows import quantise
from gramvec.store.words import pack
from gramvec.tools.alignment import align
from gramvec.tools.shrinking import shrink
from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model


@pytest.mark.parametrize(
    ("word", "parts"),
    [("kinglike", {"king"}), ("waterbottle", {"water", "bottle"}), ("carpetless", {"carpet"})],
)
def test_stems_and_halves_are_named_and_found(starter, word, parts):
    found = starter.neighbors(word, 3, oov="full")
    assert found.query.source == "parts" and parts <= set(found.query.parts)
    assert parts & {neighbor.word for neighbor in found}
    assert starter.explain(word, oov="full").as_dict()["parts"] == found.query.parts
    assert starter.lookup(word, oov="ngrams").parts is None


def test_endings_are_learnt_from_the_text_in_any_script(quick):
    """Here "-ка" takes the place of a word's last letter, and nothing in the code says so."""
    cyrillic = str.maketrans("bdfgklmnprstvzaeiou", "бдфгклмнпрствзаеиоу")
    topics = [[stem.translate(cyrillic) for stem in topic] for topic in topic_stems()]
    rng, spared = np.random.default_rng(0), topics[0][0]
    lines = [
        " ".join(stem + rng.choice(["а", "а", "ов", "ы", "ка"]) for stem in rng.choice(topic, 8))
        for topic in topics * 150
    ]
    model = quick([line.replace(f"{spared}ка", f"{spared}а") for line in lines], epochs=5)
    assert model.lookup(f"{spared}ка", oov="parts").parts in ([f"{spared}а"], [f"{spared}ы"])


def test_several_words_name_what_was_done_with_each(starter):
    found = starter.lookup("goverment mail")
    assert [(t.word, t.corrected) for t in found.tokens] == [
        ("goverment", "government"),
        ("mail", None),
    ]
    assert found.as_dict()["tokens"][0]["confidence"] > 0.9


def test_rare_words_are_answered_and_survive_shrink_and_align(model, other_model, tmp_path):
    draft, marks, meant = Draft.of(model), np.empty(1, np.int64), model.words[5]
    all_word_marks(pack([b"xq-4711"]), marks)
    draft.rare = rare_words(marks, np.array([3]), quantise(model.vectors([meant]), "int8"))
    write_model(tmp_path / "m", draft)
    shrink(original := gramvec.load(tmp_path / "m"), tmp_path / "small", dim=14)
    align(original, other_model, tmp_path / "aligned")
    for name in ("m", "small", "aligned"):
        opened = gramvec.load(tmp_path / name)
        found = opened.lookup("XQ-4711")
        assert (found.source, found.seen, found.in_vocab) == ("rare", 3, False)
        assert unit(found.vector) @ unit(opened.vector(meant)) > 0.95
        assert "xq-4711" not in opened and b"xq-4711" not in opened.path.read_bytes()
        assert opened.lookups(["xq-4711"], oov="ngrams")[0].source == "none"
