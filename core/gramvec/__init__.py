"""fastText-style subword embeddings from one memory-mapped file."""

from .errors import BadInput, BadModel, GramvecError, NoVector
from .query.model import Model, load
from .query.results import Lookup, Neighbor, Neighbors

__all__ = [
    "BadInput",
    "BadModel",
    "GramvecError",
    "Lookup",
    "Model",
    "Neighbor",
    "Neighbors",
    "NoVector",
    "load",
]
