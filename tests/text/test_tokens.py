import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import fnv, ngrams_of

import gramvec
from gramvec.store.arrays import NgramRule
from gramvec.text.query_text import word_line, word_lines
from gramvec.text.tokens import tokenize
from gramvec.writing import hashing
from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model

BOTH = [
    ("The King's men, (all) of them!", "the king's men all of them"),
    ("C++ C# USB-C 3.5mm RTX-4090 don’t", "c++ c# usb-c 3.5mm rtx-4090 don't"),
    (
        "o'clock O'Hara ma'am y'all we've aujourd'hui",
        "o'clock o'hara ma'am y'all we've aujourd'hui",
    ),
    ("the end.Then été.Après fig.3 _stressed_", "the end then été après fig 3 stressed"),
    ("a\u00a0b\u2009c so\u00adft", "a b c soft"),
    ("हिन्दी भाषा", "हिन्दी भाषा"),
    ("İstanbul'da İzmir'e ışık I IT Iaşi ŞI", "istanbul'da izmir'e ışık i it iaşi şi"),
    ("Größe, Ёлка и йод, ѓавол ѝ м'яч", "grösse ёлка и йод ѓавол ѝ м'яч"),
    ("我们喜欢science和北京。", "我们 喜欢 science 和 北京"),
]
CHANGED = [  # text, words, words-1
    ("hard_drive Node.js ASP.NET", "hard_drive node.js asp.net", "hard drive node js asp net"),
    ("col·lecció coŀlecció", "col·lecció col·lecció", "col lecció col lecció"),
    ('צה"ל צה״ל "שָׁלוֹם"', 'צה"ל צה"ל שלום', "צה ל צה ל שָׁלוֹם"),
    ("L’homme qu'il dell'arte", "l homme qu il dell arte", "l'homme qu'il dell'arte"),
    ("🇫🇷🇩🇪 go🇧🇷", "🇫🇷 🇩🇪 go 🇧🇷", "go"),
    ("за́мок моло̀ко́", "замок молоко", "за́мок моло̀ко́"),
    ("اللُّغَة أَحمد", "اللغة أحمد", "اللُّغَة أَحمد"),
    ("IŞIK Işık DİYARBAKIR", "ışık ışık diyarbakır", "işik işık diyarbakir"),
    ("ฉันดื่มน้ำ", "ฉัน ดื่ม น้ำ", "ฉันดื่มน้ำ"),
    ("ຂ້ອຍກິນເຂົ້າ", "ຂ້ອຍ ກິນເຂົ້າ", "ຂ້ອຍກິນເຂົ້າ"),
    ("ខ្ញុំស្រលាញ់អ្នក", "ខ្ញុំ ស្រលាញ់ អ្នក", "ខ្ញុំស្រលាញ់អ្នក"),
]
AWKWARD = "aBlqu1.,-'+#_· éÉßİIşı’яѝ\u0301\u0300ב\"ل\u064eกน้ำ字の🇫🇷\u00ad\t"


@pytest.mark.parametrize(("text", "new", "old"), [(a, b, b) for a, b in BOTH] + CHANGED)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_words(text, new, old, form):
    text = unicodedata.normalize(form, text)
    assert tokenize(text, "words") == new
    assert tokenize(text, "words-1") == unicodedata.normalize("NFC", old)


def test_whitespace_changes_nothing():
    assert tokenize("Don't\tSTOP, a\u00a0b", "whitespace") == "Don't STOP, a\u00a0b"


@given(st.text(AWKWARD, max_size=12))
def test_a_token_is_its_own_token(text):
    for token in tokenize(text, "words").split():
        assert tokenize(token, "words") == token


@given(st.text(AWKWARD, max_size=12))
def test_composed_and_decomposed_text_have_the_same_tokens(text):
    assert tokenize(unicodedata.normalize("NFD", text), "words") == tokenize(text, "words")


@given(st.text(AWKWARD, max_size=20), st.sampled_from(["words", "words-1"]))
def test_a_text_has_the_tokens_of_its_chunks(text, tokenizer):
    each = [token for chunk in text.split() for token in tokenize(chunk, tokenizer).split()]
    assert tokenize(text, tokenizer).split() == each


@given(
    st.lists((st.text(AWKWARD) | st.text("aB1\n")).filter(str.strip), max_size=6),
    st.sampled_from(["words", "words-1", "whitespace"]),
)
def test_a_batch_of_words_is_cut_as_each_is_alone(words, tokenizer):
    assert word_lines(words, tokenizer) == b"\n".join(word_line(w, tokenizer) for w in words)


def test_a_version_1_model_keeps_its_tokens_when_it_is_rewritten(tmp_path):
    old = gramvec.load(Path(__file__).parents[1] / "format-1/float32.gramvec")
    write_model(tmp_path / "new.gramvec", Draft.of(old))
    for model in (old, gramvec.load(tmp_path / "new.gramvec")):
        assert model.tokens("Node.js l'homme") == ["node", "js", "l'homme"]


@given(
    st.text("ab<éя字😀", min_size=1, max_size=9),
    st.integers(2, 4),
    st.integers(0, 3),
    st.booleans(),
)
def test_keys_agree_with_a_plain_statement(word, minn, more, repeats):
    keys = [fnv(ngram) for ngram in ngrams_of(word, minn, minn + more)]
    found = hashing.ngram_keys([word.encode()], NgramRule(minn, minn + more, 0, repeats))
    assert found.items.tolist() == (keys if repeats else list(dict.fromkeys(keys)))


@pytest.mark.parametrize("minn", [1, 3])
def test_keys_agree_with_fasttext(corpus, minn):
    fasttext = pytest.importorskip("fasttext")
    peer = fasttext.train_unsupervised(str(corpus), dim=2, epoch=0, minn=minn, thread=1, verbose=0)
    for word in ("kingly", "a", "café", "привет", "日本語", "😀👍x", "banana"):
        keys = hashing.ngram_keys([word.encode()], NgramRule(minn, 6, 2_000_000, True)).items
        assert keys.tolist() == (peer.get_subwords(word)[1] - len(peer.words)).tolist()
