"""Text vectors in scikit-learn's pipelines. Only this module needs scikit-learn."""

import math
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from .errors import BadInput
from .files.output import PathLike
from .query.model import Model, load
from .store.matrices import Array
from .store.metadata import Oov, Pooling


class TextVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A float32 unit vector for each text, or zeros for one that is missing or has no vector.

    `model` is a model, its path, or None for the starter. Nothing is learnt in `fit`, but it
    opens the model, and a pickle then refuses to load against any other.
    """

    def __init__(
        self,
        model: Model | PathLike | None = None,
        *,
        oov: Oov | None = None,
        pooling: Pooling | None = None,
    ) -> None:
        self.model = model
        self.oov = oov
        self.pooling = pooling

    def fit(self, X: Any = None, y: Any = None) -> Self:  # noqa: N803 - scikit-learn's name
        self.model_ = self._given()
        return self

    def transform(self, X: Iterable[Any]) -> Array:  # noqa: N803
        return self._opened().embed(_texts(X), oov=self.oov, pooling=self.pooling, missing="zeros")

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array([f"gramvec{i}" for i in range(self._opened().dim)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _given(self) -> Model:
        return self.model if isinstance(self.model, Model) else load(self.model)

    def _opened(self) -> Model:
        return self.model_ if hasattr(self, "model_") else self._given()


def _texts(column: Any) -> list[str]:
    """From a list, a series, or a table of one column."""
    if isinstance(column, str):
        raise BadInput("expected an iterable of texts, not one string")
    if getattr(column, "ndim", 1) == 2:
        if column.shape[1] != 1:
            raise BadInput(f"expected one column of texts, not {column.shape[1]}")
        column = np.asarray(column, object)[:, 0]
    return ["" if _is_missing(text) else text for text in column]


def _is_missing(value: Any) -> bool:
    """None, NaN, or pandas' NA."""
    if isinstance(value, float):
        return math.isnan(value)
    return value is None or type(value).__name__ == "NAType"
