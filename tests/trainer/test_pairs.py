"""The table of word pairs holds the text's counts, whatever is done to the model."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from support import topic_text

import gramvec
from gramvec.tools.alignment import align
from gramvec.tools.shrinking import shrink
from gramvec.writing.pair_counts import DraftPairs
from gramvec_trainer import pairs

ROUNDING = 0.05


def counted(lines):
    return Counter(pair for line in lines for pair in pairwise(line.split()))


def listed(found):
    each = zip(found.firsts, found.seconds, found.times, strict=True)
    return {(found.words[a], found.words[b]): times for a, b, times in each}


def stored(model):
    return list(map(listed, DraftPairs.of(model.tables, model.words)[:2]))


def test_pairs_are_kept_through_growing_shrinking_and_aligning(quick, tmp_path):
    first, second = topic_text(500).splitlines(), topic_text(40, seed=3).splitlines()
    base = quick(first, "base")
    assert stored(base) == [pytest.approx(counted(first), rel=ROUNDING), {}]

    grown = quick(second[:30], "grown", from_model=base.path)
    grown = quick(second[20:], "again", from_model=grown.path)
    own = pytest.approx(counted(second + second[20:30]), rel=2 * ROUNDING)
    assert stored(grown) == [stored(base)[0], own]

    align(grown, base, tmp_path / "aligned")
    assert stored(gramvec.load(tmp_path / "aligned")) == stored(grown)

    shrink(grown, tmp_path / "small", max_words=200)
    small = gramvec.load(tmp_path / "small")
    for before, after in zip(stored(grown), stored(small), strict=True):
        assert after == {pair: n for pair, n in before.items() if set(pair) <= set(small.words)}

    assert len(small.tables.lexicon.dropped) == len(grown) - len(small)

    larger = quick(first * 2, "larger", from_model=base.path)
    assert stored(larger) == [pytest.approx(counted(first * 3), rel=2 * ROUNDING), {}]


def test_a_long_text_is_sampled_and_keeps_its_telling_pairs(monkeypatch):
    monkeypatch.setattr(pairs, "MAX_STRETCHES", 2)
    monkeypatch.setattr(pairs, "MAX_PAIRS", 50)
    tokens = np.random.default_rng(0).integers(2, 1000, 400_000, np.int32)
    tokens[::100], tokens[1::100] = 0, 1
    found = listed(pairs.count_pairs(list(map(str, range(1000))), np.bincount(tokens), tokens))
    assert len(found) == 50
    assert found["0", "1"] == pytest.approx(4000, rel=0.2)


def test_a_phrase_does_not_part_its_words():
    found = pairs.count_pairs(["a", "b", "a b"], np.ones(3), np.array([0, 2, 1, -1, 0], np.int32))
    assert listed(found) == {("a", "b"): 1}


def test_a_word_that_was_cut_is_no_typo(quick, tmp_path):
    lines = topic_text(2000).splitlines()
    common = quick(lines).words[0]
    cut, slip = common[:3] + common[2:], common[:5] + common[4:]
    shrink(quick([*lines, f"{cut} qq"], "whole"), tmp_path / "small", max_words=300)
    small = gramvec.load(tmp_path / "small")
    for word, meant in ((cut, None), (slip, common)):
        found = small.lookup(word)
        assert not found.in_vocab and (found.corrected or found.suggestion) == meant
