"""Everything that gramvec raises on purpose. Each message is written for the user."""

import reprlib


class GramvecError(Exception):
    """The root of the tree. `code` names the kind in HTTP replies."""

    code = "error"


class BadInput(GramvecError, ValueError):
    """A word, a text, a file or an option that cannot be used."""

    code = "invalid_request"


class BadModel(GramvecError):
    """A model file that is missing, foreign, damaged or too new."""

    code = "bad_model"


class NoVector(GramvecError, KeyError):
    """The model knows neither the word nor any of its n-grams."""

    code = "no_vector"

    def __init__(self, word: str) -> None:
        super().__init__(word)
        self.word = word

    def __str__(self) -> str:
        return f"no vector for {reprlib.repr(self.word)}: the model knows no part of it"
