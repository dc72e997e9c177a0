"""The update that users run, against a NumPy statement of docs/model.md with a row for each n-gram.

Only the random draws come from the kernels, and test_sampling.py checks those.
"""

import collections

import numpy as np
import pytest
from support import DIM, fnv, ngrams_of

from gramvec.kernels.jit import kernel
from gramvec_trainer import subwords
from gramvec_trainer.descent import rates
from gramvec_trainer.descent.draw_tables import new_sampler
from gramvec_trainer.descent.parameters import Parameters
from gramvec_trainer.kernels import network, sampling, update
from gramvec_trainer.kernels.cbow import cbow
from gramvec_trainer.kernels.lines import BREAK
from gramvec_trainer.kernels.row import as_rows, new_matrix
from gramvec_trainer.kernels.skipgram import skipgram
from gramvec_trainer.options import Options

# "banana" repeats an n-gram. The first five words are lazy, and the rates span their whole range.
WORDS = ["king", "banana", "sing", "ring", "queen", "kingdom", "bandana", "kin", "singing"]
VISITS = np.array([200_000, 30_000, 6000, 900, 300, 140, 60, 20, 5.0])


class Reference:
    def __init__(self, dim, method):
        chosen, rng = subwords.choose(WORDS, VISITS, Options()), np.random.default_rng(dim)
        self.rows = [[word, *map(fnv, ngrams_of(word))] for word in WORDS]
        evidence = collections.Counter()
        for names, visits in zip(self.rows, VISITS, strict=True):
            for key in names[1:]:
                evidence[key] += visits
        scale = 0.55 if method == "skipgram" else 1
        self.word_rates = scale * np.minimum(3, (5000 / VISITS) ** 0.3)
        self.row_rates = {key: min(1, (5000 / n) ** 0.3) for key, n in evidence.items()}
        self.row_rates |= dict.fromkeys(WORDS, 1)
        self.z = {name: rng.normal(0, 6 / dim**0.5, dim) for name in self.row_rates}
        self.v = rng.normal(0, 0.6, (len(WORDS), dim))
        self.lazy_means = {word: self.mean(word) for word in range(5)}
        self.owed = dict.fromkeys(self.lazy_means, 0)

        # The same model, as the trainer holds it.
        row_rates = rates.choose(VISITS, chosen, Options(method=method))
        self.ours = ours = Parameters(chosen, row_rates, VISITS, dim, 0)
        assert ours.network.lazy == len(self.lazy_means)
        ours.contexts[:] = self.v
        ours.groups[: len(WORDS)] = [self.z[word] for word in WORDS]
        for key, group in zip(chosen.keys.tolist(), chosen.groups, strict=True):
            ours.groups[group] += self.z[key]
        self.first_vectors, self.first_contexts = ours.vectors(), self.v.copy()
        self.hidden = as_rows(new_matrix(40, dim), dim)

    def mean(self, word):
        return np.mean([self.z[name] for name in self.rows[word]], axis=0)

    def spread(self, word, g):
        for name in self.rows[word]:
            self.z[name] = self.z[name] + self.word_rates[word] * self.row_rates[name] * g

    def read(self, word, settles):
        if word not in self.lazy_means:
            return self.mean(word)
        if settles:
            self.spread(word, self.owed[word])
            self.lazy_means[word], self.owed[word] = self.mean(word), 0
        return self.lazy_means[word]

    def write(self, word, g):
        if word not in self.lazy_means:
            self.spread(word, g)
            return
        gain = self.word_rates[word] * np.mean([self.row_rates[name] for name in self.rows[word]])
        self.lazy_means[word] = self.lazy_means[word] + gain * g
        self.owed[word] = self.owed[word] + g

    def update(self, h, positives, negatives, lr):
        """Returns `g`, and the loss for each positive."""
        targets = [*positives, *negatives]
        labels = np.arange(len(targets)) < len(positives)
        weights = np.where(labels, 1, Options().negatives * len(positives) / len(negatives))
        scores = self.v[targets] @ h
        tabulated = np.clip(np.round(64 * scores) / 64, -8, 8)
        slopes = lr * weights * (labels - 1 / (1 + np.exp(-tabulated)))
        g = np.zeros_like(h)
        for t, slope in zip(targets, slopes, strict=True):
            g += slope * self.v[t]
            self.v[t] += self.word_rates[t] * slope * h
        return g, weights @ np.logaddexp(0, np.where(labels, -scores, scores)) / len(positives)

    def check(self):
        """Each row has moved as it should, to within a hundredth of its move."""
        for word in self.lazy_means:
            self.read(word, True)
        vectors = np.array([self.mean(word) for word in range(len(WORDS))])
        for found, expected, first in (
            (self.ours.contexts, self.v, self.first_contexts),
            (self.ours.vectors(), vectors, self.first_vectors),
        ):
            errors, moves = (np.linalg.norm(x - expected, axis=1) for x in (found, first))
            assert moves.max() > 0.01
            np.testing.assert_array_less(errors, 0.01 * moves + 1e-5)


@kernel
def one_update(net, hidden, word, targets, lr):
    h, scratch = network.read_mean(net, word, False), update.new_scratch(hidden, len(targets.ids))
    g = update.update(net, h, targets, lr, scratch, targets.ids)
    network.write_gradient(net, word, g)


@pytest.mark.parametrize(("dim", "word"), [(3, 5), (DIM, 0), (DIM, 1), (DIM, 6), (100, 8)])
def test_one_update(dim, word):
    """A negative comes twice, and another is also a positive."""
    positives, negatives = [3, 1, 8], [4, 5, 5, 7, 0, 2, 6, 3, 0]
    model, ids = Reference(dim, "skipgram"), np.array(positives + negatives, np.uint32)
    targets = sampling.Targets(ids, 3, np.float32(5 * 3 / 9))
    one_update(model.ours.network, model.hidden, word, targets, np.float32(0.05))
    model.write(word, model.update(model.read(word, False), positives, negatives, 0.05)[0])
    model.check()


@kernel
def draw_window(net, chunk, sampler, place):
    return sampling.window(chunk, sampler, place), network.settles(net, chunk, place)


@kernel
def draw_negatives(chunk, sampler, place, ids, positives):
    return len(sampling.with_negatives(chunk, sampler, place, ids, positives).ids)


class Draws:
    """A chunk of lines of one to twelve words, and the kernels' draws at each place."""

    def __init__(self, net, method):
        rng = np.random.default_rng(1)
        lines = [[*rng.integers(len(WORDS), size=n), BREAK] for n in (12, 1, 2, 9, 5, 12, 11, 12)]
        self.text = np.concatenate([[BREAK], *lines]).astype(np.int32)
        self.chunk = sampling.Chunk(self.text, 1, 0.02, 0.01)
        self.lr = np.linspace(0.02, 0.01, len(self.text), endpoint=False)
        self.sampler = new_sampler(VISITS, Options(method=method))
        self.around, self.settles = {}, {}
        for place in np.flatnonzero(self.text != BREAK).tolist():
            (first, last), self.settles[place] = draw_window(net, self.chunk, self.sampler, place)
            self.around[place] = [i for i in range(first, last + 1) if i != place]
            assert BREAK not in self.text[first : last + 1]
        assert {now for place, now in self.settles.items() if self.text[place] < 5} == {True, False}

    def negatives(self, place, positives):
        ids = np.empty(64, np.uint32)
        return ids[positives : draw_negatives(self.chunk, self.sampler, place, ids, positives)]


def check_losses(found, losses):
    sampled = [loss for place, loss in losses.items() if place % update.LOSS_EVERY == 1]
    assert found == (pytest.approx(sum(sampled), rel=0.01), 2)


def test_skipgram_on_a_chunk():
    model, losses = Reference(DIM, "skipgram"), {}
    draws = Draws(model.ours.network, "skipgram")
    found = skipgram(model.ours.network, draws.sampler, draws.chunk, model.hidden)
    for place, around in draws.around.items():
        if around:
            word, negatives = draws.text[place], draws.negatives(place, len(around))
            h = model.read(word, draws.settles[place])
            g, losses[place] = model.update(h, draws.text[around], negatives, draws.lr[place])
            model.write(word, g)
    model.check()
    check_losses(found, losses)


def test_cbow_on_a_chunk():
    """A word is read as the widest window reaches it, and written as that leaves it."""
    model, losses, means, gradients = Reference(DIM, "cbow"), {}, {}, {}
    draws, reach = Draws(model.ours.network, "cbow"), Options().window
    found = cbow(model.ours.network, draws.sampler, draws.chunk, model.hidden)
    for place in range(-reach, len(draws.text) + reach + 1):
        if (leaving := place - reach - 1) in gradients:
            model.write(draws.text[leaving], gradients[leaving])
        if (entering := place + reach) in draws.settles:
            means[entering] = model.read(draws.text[entering], draws.settles[entering])
            gradients[entering] = np.zeros(DIM)
        if around := draws.around.get(place):
            h, negatives = np.mean([means[i] for i in around], axis=0), draws.negatives(place, 1)
            g, losses[place] = model.update(h, [draws.text[place]], negatives, draws.lr[place])
            for i in around:
                gradients[i] += g
    model.check()
    check_losses(found, losses)


@pytest.mark.parametrize(("method", "scale"), [("skipgram", 0.55), ("cbow", 1)])
def test_rates_fall_with_visits_and_are_capped(method, scale):
    visits = np.array([5000 * 1024, 5000, 1.0])
    chosen = subwords.choose(["ab", "cd", "cde"], visits, Options())
    found = rates.choose(visits, chosen, Options(method=method))
    np.testing.assert_allclose([found.words, found.contexts], [scale * np.array([1 / 8, 1, 3])] * 2)
    by_key = dict(zip(chosen.keys.tolist(), found.ngrams, strict=True))
    expected = [1 / 8, (5000 / 5001) ** 0.3, 1]
    np.testing.assert_allclose([by_key[fnv(ngram)] for ngram in ("<ab", "<cd", "de>")], expected)
