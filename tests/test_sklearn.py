"""`TextVectorizer`, as scikit-learn's users would use it."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import gramvec
from gramvec.sklearn import TextVectorizer

TEXTS = ["a red sports car", "trucks on the road", "the king and queen", "a royal prince"] * 2
LABELS = ["cars", "cars", "royals", "royals"] * 2


def test_a_pipeline_is_searched_pickled_and_survives_texts_with_no_vector():
    pipeline = make_pipeline(TextVectorizer(), LogisticRegression())
    search = GridSearchCV(pipeline, {"textvectorizer__oov": ["ngrams", "full"]}, cv=2)
    fitted = pickle.loads(pickle.dumps(search.fit(TEXTS, LABELS)))
    predicted = fitted.predict(["my new vehicle", "the emperor", "ЖЖЖ", "", None, np.nan])
    assert predicted[:2].tolist() == ["cars", "royals"] and len(predicted) == 6


def test_rows_are_the_models_own(model):
    texts = [" ".join(model.words[:3]), "ЖЖЖ"]
    table = np.array([[text, "other"] for text in texts], object)
    for given in (model, model.path, str(model.path)):
        vectorizer = clone(TextVectorizer(given))
        columns = make_column_transformer((vectorizer, [0]))
        for rows in (vectorizer.transform(iter(texts)), columns.fit_transform(table)):
            assert np.array_equal(rows, model.embed(texts, missing="zeros"))
    assert len(vectorizer.get_feature_names_out()) == model.dim
    for bad in ("one string", table, [5]):
        with pytest.raises(gramvec.BadInput):
            vectorizer.transform(bad)


def test_a_pickle_refuses_another_model(model, other_model, tmp_path):
    path = Path(shutil.copy(model.path, tmp_path / "m"))
    pickled = pickle.dumps(TextVectorizer(path).fit(["a"]))
    Path(shutil.copy(other_model.path, tmp_path / "new")).replace(path)
    with pytest.raises(gramvec.BadModel, match="replaced"):
        pickle.loads(pickled)


@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_no_attributes_set_in_init",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_valid_tag_types",
        "check_mixin_order",
    ],
)
def test_the_checks_that_need_no_numbers(check):
    getattr(estimator_checks, check)("TextVectorizer", TextVectorizer())
