"""The training kernels against NumPy statements of what they compute."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DIM, fnv, ngrams_of

from gramvec.kernels.jit import kernel
from gramvec_trainer import subwords
from gramvec_trainer.descent.draw_tables import keep_chances, noise_table
from gramvec_trainer.descent.parameters import Parameters
from gramvec_trainer.descent.rates import Rates
from gramvec_trainer.kernels import sampling, update
from gramvec_trainer.kernels.cbow import cbow
from gramvec_trainer.kernels.lines import BREAK
from gramvec_trainer.kernels.row import as_rows, new_matrix, store
from gramvec_trainer.kernels.sampling import Chunk, Sampler, Spans
from gramvec_trainer.kernels.skipgram import skipgram
from gramvec_trainer.options import Options

WORDS = ["banana", "bandana", "king", "kingdom", "kin", "queen", "ring", "sing", "singing"]


class Setup:
    """A network with every rate at 1, beside the same model with a row for each n-gram."""

    def __init__(self, dim, visits=1.0):
        ones, rng = np.ones(len(WORDS)), np.random.default_rng(dim)
        self.chosen = chosen = subwords.choose(WORDS, ones, Options())
        rates = Rates(ones, ones, ones, np.ones(len(chosen.keys)))
        self.weights = weights = Parameters(chosen, rates, ones * visits, dim, 0)
        self.z = {name: rng.normal(0, 0.5, dim) for name in [*WORDS, *chosen.keys.tolist()]}
        self.v = rng.normal(0, 0.5, (len(WORDS), dim))
        weights.contexts[:] = self.v
        weights.groups[: len(WORDS)] = [self.z[word] for word in WORDS]
        for key, group in zip(chosen.keys.tolist(), chosen.groups, strict=True):
            weights.groups[group] += self.z[key]
        weights.vectors()
        self.hidden = as_rows(new_matrix(40, dim), dim)

    def rows(self, word):
        return [WORDS[word], *map(fnv, ngrams_of(WORDS[word]))]

    def mean(self, word):
        return np.mean([self.z[name] for name in self.rows(word)], axis=0)

    def reference(self, h, targets, labels, lr):
        """The update of docs/model.md. Returns `g`."""
        g = np.zeros_like(h)
        for t, y in zip(targets, labels, strict=True):
            a = lr * (y - 1 / (1 + np.exp(-h @ self.v[t])))
            g += a * self.v[t]
            self.v[t] += a * h
        return g

    def spread(self, word, g):
        for name in self.rows(word):
            self.z[name] += g

    def check(self, tolerance):
        np.testing.assert_allclose(self.weights.contexts, self.v, atol=tolerance)
        expected = [self.mean(word) for word in range(len(WORDS))]
        np.testing.assert_allclose(self.weights.vectors(), expected, atol=tolerance)


@kernel
def one_update(net, hidden, word, targets, lr, scratch):
    store(hidden, 0, update.read(net, word, True))
    step = update.Step(np.float32(lr), len(targets) - 1, False, scratch)
    update.write(net, word, update.contrast(net, hidden, targets, 1, step, targets)[0])


@pytest.mark.parametrize(
    ("dim", "word", "visits"), [(3, 2, 1), (DIM, 0, 1), (DIM, 6, 1e4), (100, 8, 1)]
)
def test_one_update_is_the_reference_update(dim, word, visits):
    """ "banana" repeats an n-gram, and 10,000 visits make a word lazy."""
    setup, targets = Setup(dim, visits), np.array([3, 1, 4, 5, 7, 8, 0, 2], np.uint32)
    one_update(setup.weights.network, setup.hidden, word, targets, 0.05, np.empty(16, np.float32))
    setup.spread(word, setup.reference(setup.mean(word), targets, [1] + [0] * 7, 0.05))
    setup.check(5e-4)  # the sigmoid is tabulated


@pytest.mark.parametrize("method", [skipgram, cbow])
def test_a_kernel_follows_the_objective_and_no_window_crosses_a_line(method):
    setup, lr = Setup(DIM), 0.001
    lines = [[0, 2], [5], [3, 6]]
    text = np.array([BREAK, 0, 2, BREAK, 5, BREAK, 3, 6, BREAK], np.int32)
    sampler = Sampler(np.full(1000, 8, np.uint32), 5, 3, 3.0, 34, 2)
    before = setup.v.copy()
    method(setup.weights.network, sampler, Chunk(text, 1, lr, lr), setup.hidden)
    for word, context in (pair for line in lines if line[1:] for pair in (line, line[::-1])):
        setup.spread(word, setup.reference(setup.mean(word), [context, 8, 8, 8], [1, 0, 0, 0], lr))
    setup.check(3e-5)
    assert np.abs(setup.v - before).max() > 3e-4
    assert np.array_equal(setup.weights.contexts[5], before[5].astype(np.float32))


@kernel
def negatives(chunk, sampler, targets, counts):
    for centre in range(400_000):
        for i in range(2, sampling.add_negatives(chunk, sampler, centre, targets, 2)):
            counts[targets[i]] += 1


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
