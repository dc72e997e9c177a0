"""Whitening against the formula of docs/model.md."""

import numpy as np
import pytest
from scipy import linalg
from support import unit

from gramvec.writing.draft import Draft
from gramvec_trainer.descent.whitening import whiten
from gramvec_trainer.options import Options


def test_whitening_follows_its_formula_and_keeps_the_scores():
    rng = np.random.default_rng(0)
    stretch = rng.normal(size=(8, 8)) * [9, 3, 1, 1, 1, 1, 1, 0]  # the last direction is empty
    vectors, rows, contexts = (rng.normal(size=(3, 500, 8)) @ stretch).astype(np.float32)
    words, counts = list(map(str, range(500))), 10_000 // np.arange(1, 501)
    white = Draft(
        Options().metadata(), words, counts, vectors.copy(), None, rows.copy(), contexts.copy()
    )
    whiten(white)

    moments = (unit(vectors).T * np.sqrt(counts)) @ unit(vectors)
    moments /= np.trace(moments) / 8
    basis = linalg.fractional_matrix_power(moments + 0.01 * np.eye(8), -0.15)
    np.testing.assert_allclose(white.vectors, vectors @ basis, atol=1e-3)
    np.testing.assert_allclose(white.ngram_rows, rows @ basis, atol=1e-3)
    np.testing.assert_allclose(white.vectors @ white.contexts.T, vectors @ contexts.T, atol=0.01)
    before, after = (np.abs(unit(x) @ unit(x).T).mean() for x in (vectors, white.vectors))
    assert after < 0.9 * before


@pytest.mark.parametrize(
    ("dim", "tokens", "weak", "power"),
    [(300, 4e6, 1.5, 0.8), (300, 17e6, 1, 0.8), (300, 5e4, 1, 0), (100, 4e6, 1, 0)],
)
def test_weak_directions_fade_only_in_words_of_many_dimensions(dim, tokens, weak, power):
    """Each word lies along one axis, so an axis's variance follows from its word's count."""
    counts = np.rint(tokens * unit(1 / np.arange(1, dim + 1)) ** 2).clip(1).astype(int)
    vectors, rows, contexts = (np.eye(dim, dtype=np.float32) for _ in range(3))
    whiten(Draft(Options().metadata(), [""] * dim, counts, vectors, None, rows, contexts))
    variances = np.sqrt(counts) / np.sqrt(counts).mean() + 0.01
    expected = np.diag(variances**-0.15 * np.minimum(1, variances / weak) ** power)
    np.testing.assert_allclose([vectors, rows], [expected] * 2, atol=1e-3)
    np.testing.assert_allclose(contexts, np.diag(variances**0.15), atol=1e-3)


def test_a_model_says_whether_it_was_whitened(model, quick, corpus):
    assert model.info()["origin"]["whitening"] == 0.15
    assert "whitening" not in quick(corpus, method="svd").info()["origin"]
