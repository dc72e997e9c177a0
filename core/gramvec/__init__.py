"""fastText-style subword embeddings from one memory-mapped file."""

from .errors import BadInput, BadModel, GramvecError, NoVector
from .model import Model, load
from .results import Lookup, Neighbor, Neighbors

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
