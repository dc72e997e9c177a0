"""`distill`, with teachers whose right answer is known, and with a real one."""

import random
import sys
import zlib

import numpy as np
import pytest
from support import DIM, purity, topic_stems, topic_text, unit

import gramvec
from gramvec import BadInput
from gramvec_trainer import distill
from gramvec_trainer.distilling.agreement import agreement
from gramvec_trainer.distilling.spans import sample, spans

STEMS = [stem for topic in topic_stems() for stem in topic]


def mixed_texts(count, seed):
    rng = random.Random(seed)
    return [" ".join(rng.choices(STEMS, k=5)) for _ in range(count)]


TEXTS, OTHER_TEXTS = mixed_texts(3000, seed=0), mixed_texts(200, seed=1)


class Summing:
    """A teacher that a student can match: the weighted sum of a random vector for each stem."""

    def __init__(self, seed=0, dim=DIM, fails_after=None):
        self.seed, self.dim, self.fails_after, self.asked = seed, dim, fails_after, []

    def weight(self, word):
        return 0.1 if word[:7] in STEMS[::3] else 1

    def row(self, word):
        rng = np.random.default_rng([self.seed, zlib.crc32(word[:7].encode())])
        return self.weight(word) * unit(rng.normal(size=self.dim))

    def __call__(self, texts):
        if self.fails_after and len(self.asked) > self.fails_after:
            raise KeyboardInterrupt
        self.asked += texts
        rows = {word: self.row(word) for word in set(" ".join(texts).split())}
        return [sum(rows[word] for word in text.split()) for text in texts]


def correlation(model, teacher):
    ours, theirs = model.embed(OTHER_TEXTS), unit(np.array(teacher(OTHER_TEXTS)))
    pairs = np.triu_indices(len(OTHER_TEXTS), 1)
    return np.corrcoef((ours @ ours.T)[pairs], (theirs @ theirs.T)[pairs])[0, 1]


@pytest.fixture
def run(model, tmp_path, monkeypatch):
    monkeypatch.setattr("gramvec_trainer.distilling.answers.cache_folder", lambda: tmp_path)

    def run_distill(teacher, corpus=TEXTS, name="new.gramvec", **options):
        defaults = {"model": model, "quiet": True}
        return distill(corpus, tmp_path / name, teacher=teacher, **defaults | options)

    return run_distill


def test_the_student_agrees_with_its_teacher_on_new_texts(run, model, capsys):
    student = run(Summing(), quiet=False)
    assert correlation(model, Summing()) < 0.3 < 0.9 < correlation(student, Summing())
    assert (student.words, student.dim) == (model.words, model.dim)
    assert "Agreement with the teacher on 150 held-out texts" in capsys.readouterr().err
    measured = agreement(student, OTHER_TEXTS, np.array(Summing()(OTHER_TEXTS)))
    assert measured.correlation == pytest.approx(correlation(student, Summing()), abs=1e-3)
    assert measured.nearest > 0.6


def test_weights_are_learnt_from_the_texts(run):
    """Alone, a word's vector is a unit one, which says nothing of its weight."""
    student = run(Summing())
    weights = dict(zip(student.words, student.tables.lexicon.weights, strict=True))
    light, heavy = ([weights[stem] for stem in STEMS[first::3]] for first in (0, 1))
    assert np.median(light) < 0.3 * np.median(heavy)


def test_unseen_and_rare_words_follow_into_the_new_space(run, quick):
    topic = topic_stems()[0]
    lines = [*topic_text(3000).splitlines(), " ".join([*topic[:3], "qqxj", *topic[3:6]])]
    base = quick(lines, min_count=3, epochs=5)
    assert base.lookup("qqxj").source == "rare"
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(DIM, DIM)))[0]
    student = run(lambda texts: base.embed(texts, missing="zeros") @ rotation, lines, model=base)
    assert purity(student) > 0.9
    assert student.lookup("qqxj").source == "rare"
    assert student.neighbors("qqxj")[0].word[:7] in topic
    assert student.neighbors(topic[0] + "ful", oov="ngrams")[0].word[:7] in topic


def test_phrases_are_fitted_as_texts_use_them(run, quick):
    lines = [f"{line} new york" for line in topic_text(300).splitlines()] + TEXTS
    base = quick(lines, phrases=True)
    teacher = Summing()
    student = run(teacher, [f"new york {stem}" for stem in STEMS] + TEXTS, model=base)
    assert "new york" in student and "new york" in teacher.asked
    assert student.similarity("new york", "new") < 0.95


def test_several_teachers_a_dimension_and_chosen_words(run, tmp_path):
    (tmp_path / "words").write_text("\n".join([*STEMS, "unheard"]).upper())
    a, b = Summing(0, dim=8), Summing(1, dim=8)
    student = run([a, b], dim=16, words=tmp_path / "words")
    assert (student.dim, set(student.words)) == (16, set(STEMS))
    assert correlation(student, lambda texts: np.hstack([unit(a(texts)), unit(b(texts))])) > 0.85


def test_a_small_teacher_sets_the_dimension(run):
    assert run(Summing(dim=6)).dim == 6


def test_items_stay_searchable(run, model, tmp_path):
    items = [{"id": i, "text": text} for i, text in enumerate(OTHER_TEXTS)]
    gramvec.index(items, tmp_path / "indexed", model=model)
    student = run(Summing(), model=tmp_path / "indexed", dim=12)
    assert student.search(OTHER_TEXTS[7])[0].id == 7


def test_a_student_can_learn_new_words(run, quick):
    student = run(Summing())
    grown = quick(topic_text(300, seed=1).splitlines(), from_model=student.path, freeze=True)
    assert len(grown) > len(student)
    np.testing.assert_allclose(grown.embed(OTHER_TEXTS), student.embed(OTHER_TEXTS), atol=1e-5)


def test_no_answer_is_paid_for_twice(run):
    stopped, resumed, again = Summing(fails_after=1000), Summing(), Summing()
    with pytest.raises(KeyboardInterrupt):
        run(stopped)
    first = run(resumed)
    assert len(set(stopped.asked) & set(resumed.asked)) <= 17  # those that identify the teacher
    assert run(again, name="again").fingerprint == first.fingerprint
    assert len(again.asked) <= 17


def test_another_teacher_of_the_same_name_is_asked_anew(run):
    run(Summing(0))
    assert correlation(run(Summing(1), name="second"), Summing(1)) > 0.9


def test_kept_answers_hold_no_text_and_may_be_damaged(run, tmp_path):
    first = run(Summing())
    (kept,) = (tmp_path / "teachers").iterdir()
    assert STEMS[0].encode() not in kept.read_bytes()
    kept.write_bytes(b"rubbish" * 1000)
    assert run(Summing(), name="again").fingerprint == first.fingerprint


@pytest.mark.parametrize(
    ("teacher", "says"),
    [
        (lambda texts: np.full((len(texts), 4), np.nan), "NaN or infinity for '"),
        (lambda texts: np.ones((len(texts) + 1, 4)), "returned the shape"),
        (lambda texts: np.ones(len(texts)), "returned the shape"),
        (lambda texts: [{"embedding": [1]} for _ in texts], "a row of numbers"),
        (lambda texts: np.ones((len(texts), len(texts[-1]))), "numbers, then of"),
        (lambda texts: np.ones((len(texts), 4)), "the same vector for every text"),
        (lambda texts: np.zeros((len(texts), 4)), "the same vector for every text"),
        (7, "a teacher is the name or folder"),
        ([], "list of teachers is empty"),
    ],
)
def test_a_bad_teacher_is_refused(run, tmp_path, teacher, says):
    with pytest.raises(BadInput, match=says):
        run(teacher)
    assert not (tmp_path / "new.gramvec").exists()


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"corpus": ["one text again and again"] * 50}, "too few"),
        ({"corpus": [f"qq{i} ww" for i in range(50)]}, "too few"),
        ({"dim": DIM + 1}, "at most the teacher's own"),
        ({"words": ["unheard"]}, "none of the words"),
    ],
)
def test_bad_input_is_refused_before_the_teacher_is_paid(run, options, says):
    teacher = Summing()
    with pytest.raises(BadInput, match=says):
        run(teacher, **options)
    assert len(teacher.asked) <= 1


def test_the_model_is_not_overwritten(run, model):
    with pytest.raises(BadInput, match="also an input"):
        run(Summing(), name=model.path)


def test_a_missing_extra_is_named(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(BadInput, match=r"\[distill\]"):
        run("all-MiniLM-L6-v2")


def test_spans_are_short_and_lose_nothing():
    rng = random.Random(0)
    parts = ["word", "a", " ", " ", ". ", ", ", "\n", "汉字" * 50, "。", "\t"]
    for _ in range(100):
        text = "".join(rng.choices(parts, k=80))
        cut = list(spans([text.encode()]))
        assert "".join("".join(cut).split()) == "".join(text.split())
        assert all(0 < len(span) <= 72 and "\n" not in span for span in cut)


def test_a_larger_sample_holds_the_smaller_one():
    assert sample(TEXTS * 2, 500)[:100] == sample(reversed(TEXTS), 100)
    assert sorted(sample(TEXTS * 2, 10_000)) == sorted(set(TEXTS))
