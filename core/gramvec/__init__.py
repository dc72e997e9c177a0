"""fastText-style subword embeddings from one memory-mapped file."""

from .errors import BadInput, BadModel, GramvecError, NoVector
from .query.filters import Filters
from .query.lookups import Lookups
from .query.model import Model, load
from .query.results import Embeddings, Explanation, Lookup, Neighbor, Neighbors, Piece

__all__ = [
    "BadInput",
    "BadModel",
    "Embeddings",
    "Explanation",
    "Filters",
    "GramvecError",
    "Lookup",
    "Lookups",
    "Model",
    "Neighbor",
    "Neighbors",
    "NoVector",
    "Piece",
    "load",
]
