"""Other tools' formats: fastText's .bin, word2vec's text and binary, and GloVe."""

from .exporting import export_model
from .importing import import_model

__all__ = ["export_model", "import_model"]
