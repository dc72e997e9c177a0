"""Whitening against the formula of docs/model.md."""

import numpy as np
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


def test_a_model_says_whether_it_was_whitened(model, quick, corpus):
    assert model.info()["origin"]["whitening"] == 0.15
    assert "whitening" not in quick(corpus, method="svd").info()["origin"]
