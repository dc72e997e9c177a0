"""Numbering a text's words against plain counting."""

import collections

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gramvec.text.tokens import tokenize
from gramvec_trainer.kernels.lines import BREAK
from gramvec_trainer.text import numbering


@settings(max_examples=25)
@given(st.lists(st.text("ab, \nÉ", max_size=60), min_size=1, max_size=8), st.integers(1, 3))
def test_numbering_in_small_volumes_agrees_with_counting(tmp_path_factory, blocks, min_count):
    blocks = [f"{block}\n" for block in [*blocks, "a a a"]]
    lines = [tokenize(line, "words").split() for line in "".join(blocks).split("\n")]
    counts = collections.Counter(token for line in lines for token in line)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numbering, "VOLUME_CHUNKS", 3)
        scratch = tmp_path_factory.getbasetemp()
        text = numbering.number_words(
            map(str.encode, blocks), "words", lambda _: min_count, scratch, []
        )
    kept = {word: count for word, count in counts.items() if count >= min_count}
    assert dict(zip(text.words, text.counts.tolist(), strict=True)) == kept
    decoded = " ".join("|" if token == BREAK else text.words[token] for token in text.tokens)
    expected = filter(None, ([token for token in line if token in kept] for line in lines))
    assert [line.split() for line in decoded.split("|")[:-1]] == list(expected)
