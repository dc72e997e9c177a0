import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import fnv, ngrams_of

from gramvec.store.arrays import NgramRule
from gramvec.text.tokens import tokenize
from gramvec.writing import hashing


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The King's men, (all) of them!", "the king's men all of them"),
        ("C++ C# USB-C 3.5mm RTX-4090 don’t", "c++ c# usb-c 3.5mm rtx-4090 don't"),
        ("a\u00a0b\u2009c so\u00adft", "a b c soft"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("น้ำ ที่นี่", "น้ำ ที่นี่"),
        ("اللُّغَة العربية", unicodedata.normalize("NFC", "اللُّغَة العربية")),
        ("İstanbul'da ışık", "istanbul'da ışık"),
        ("Größe, Ёлка и йод", "grösse ёлка и йод"),
        ("我们喜欢science和北京。", "我们 喜欢 science 和 北京"),
    ],
)
def test_words(text, tokens):
    assert tokenize(text, "words") == tokens
    assert tokenize(unicodedata.normalize("NFD", text), "words") == tokens


def test_whitespace_changes_nothing():
    assert tokenize("Don't\tSTOP, a\u00a0b", "whitespace") == "Don't STOP, a\u00a0b"


@given(st.text("aB1.,-'+# éÉßİ’я", max_size=12))
def test_a_token_is_its_own_token(text):
    for token in tokenize(text, "words").split():
        assert tokenize(token, "words") == token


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
