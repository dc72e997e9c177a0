"""What rare words need from numbering, against plain counting."""

import collections

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gramvec.text.tokens import tokenize
from gramvec_trainer.kernels.lines import BREAK
from gramvec_trainer.text import numbering, vocabulary


def mark_of(word):
    mark = 0xCBF29CE484222325
    for byte in word.encode():
        mark = (mark ^ byte) * 0x100000001B3 % 2**64
    return mark - 2**64 * (mark >= 2**63)


@settings(max_examples=25)
@given(
    st.lists(st.text("ab, \nÉ", max_size=60), min_size=1, max_size=8),
    st.integers(1, 3),
    st.sampled_from([0, 1, 4, 1000]),
)
def test_the_rare_words_seen_most_keep_their_places(tmp_path_factory, blocks, min_count, most):
    blocks = [f"{block}\n" for block in [*blocks, "a a a known", "z" * 201]]
    lines = [tokenize(line, "words").split() for line in "".join(blocks).split("\n")]
    counts = collections.Counter(token for line in lines for token in line if len(token) <= 200)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vocabulary, "RANGE_ENTRIES", 4)
        scratch, encoded = tmp_path_factory.getbasetemp(), map(str.encode, blocks)
        text = numbering.number_words(
            encoded, "words", lambda _: min_count, scratch, ["known"], most
        )

    rare = [word for word, count in counts.items() if count < min_count and word != "known"]
    rare = sorted(rare, key=lambda word: (-counts[word], mark_of(word)))[:most]
    rare.sort(key=mark_of)
    assert text.rare.marks.tolist() == [mark_of(word) for word in rare]
    assert text.rare.counts.tolist() == [counts[word] for word in rare]
    names = text.words + rare
    decoded = " ".join("|" if token == BREAK else names[token] for token in text.tokens_with_rare)
    expected = filter(None, ([token for token in line if token in names] for line in lines))
    assert [line.split() for line in decoded.split("|")[:-1]] == list(expected)
