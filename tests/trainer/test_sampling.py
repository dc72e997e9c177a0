"""Drawing lines, words, windows and negatives."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gramvec.kernels.jit import kernel
from gramvec_trainer.descent.draw_tables import keep_chances, noise_table
from gramvec_trainer.kernels import sampling
from gramvec_trainer.kernels.lines import BREAK
from gramvec_trainer.kernels.sampling import Chunk, Sampler, Spans


@kernel
def window(chunk, sampler, centre):
    return sampling.window(chunk, sampler, centre)


def test_windows_have_every_radius_equally_often_and_stay_in_their_line():
    text = np.array([BREAK, *[0] * 5000, BREAK, 0, 0, BREAK], np.int32)
    chunk, sampler = Chunk(text, 3, 0.0, 0.0), Sampler(np.zeros(99, np.uint32), 5, 5, 2.5, 29, 2)
    places = np.arange(6, 4996)
    firsts, lasts = np.array([window(chunk, sampler, place) for place in places]).T
    assert np.array_equal(places - firsts, lasts - places)
    np.testing.assert_allclose(np.bincount(lasts - places), [0, *[len(places) / 5] * 5], rtol=0.1)
    assert (window(chunk, sampler, 1).first, window(chunk, sampler, 5000).last) == (1, 5000)
    assert window(chunk, sampler, 5002) == (5002, 5003)


@kernel
def negatives(chunk, sampler, targets, counts):
    for centre in range(400_000):
        for word in sampling.with_negatives(chunk, sampler, centre, targets, 2).ids[2:]:
            counts[word] += 1


def test_negatives_follow_count_to_the_power():
    counts = 100_000 // np.arange(1, 51)
    sampler = Sampler(noise_table(counts, 0.75, np.random.default_rng(0)), 5, 5, 2.5, 29, 2)
    drawn = np.zeros(50, np.int64)
    negatives(Chunk(np.empty(0, np.int32), 7, 0.0, 0.0), sampler, np.empty(40, np.uint32), drawn)
    np.testing.assert_allclose(drawn / drawn.sum(), counts**0.75 / (counts**0.75).sum(), rtol=0.04)


@given(st.lists(st.integers(1, 200), min_size=1, max_size=20), st.integers(0, 99))
def test_an_epoch_takes_each_line_once_and_whole(lengths, first):
    tokens = np.concatenate([[i] * n + [BREAK] for i, n in enumerate(lengths)]).astype(np.int32)
    total, text = -(-len(tokens) // sampling.SPAN), np.empty(len(tokens) + 2, np.int32)
    keep = np.ones(len(lengths), np.float32)
    length = sampling.gather(tokens, Spans(first % total, total - 1, total), keep, 0, text)
    lines = [
        line[1:].tolist()
        for line in np.split(text[:length], np.flatnonzero(text[:length] == BREAK))
    ]
    assert sorted(filter(None, lines)) == [[i] * n for i, n in enumerate(lengths)]


def test_subsampling_spares_tiny_corpora_and_thins_large_ones():
    assert keep_chances(np.array([100, 50, 3]), 5e-5).min() == 1
    chances = keep_chances(np.array([9_000_000, 999_000, 1000]), 1e-4)
    np.testing.assert_allclose(chances, [0.01065, 0.03264, 1], rtol=0.01)
