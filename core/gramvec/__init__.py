"""fastText-style subword embeddings from one memory-mapped file."""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import BadInput, BadModel, GramvecError, NoVector
from .query.corrections import Change, Correction
from .query.filters import Filters
from .query.hits import Hit, Hits
from .query.lookups import Lookups
from .query.model import Model, load
from .query.results import Embeddings, Explanation, Lookup, Neighbor, Neighbors, Piece

if TYPE_CHECKING:
    from .compat.exporting import export_model
    from .compat.importing import import_model
    from .tools.alignment import align
    from .tools.coverage import coverage
    from .tools.evaluate import evaluate
    from .tools.indexing import index
    from .tools.shrinking import shrink

# Jobs on whole files. They load Numba and SciPy, so each is imported when it is first named.
_JOBS = {
    "align": ".tools.alignment",
    "coverage": ".tools.coverage",
    "evaluate": ".tools.evaluate",
    "export_model": ".compat.exporting",
    "import_model": ".compat.importing",
    "index": ".tools.indexing",
    "shrink": ".tools.shrinking",
}

__all__ = [
    "BadInput",
    "BadModel",
    "Change",
    "Correction",
    "Embeddings",
    "Explanation",
    "Filters",
    "GramvecError",
    "Hit",
    "Hits",
    "Lookup",
    "Lookups",
    "Model",
    "Neighbor",
    "Neighbors",
    "NoVector",
    "Piece",
    "align",
    "coverage",
    "evaluate",
    "export_model",
    "import_model",
    "index",
    "load",
    "shrink",
]


def __getattr__(name: str) -> Any:
    if name not in _JOBS:
        raise AttributeError(f"module 'gramvec' has no attribute {name!r}")
    return getattr(importlib.import_module(_JOBS[name], __name__), name)


def __dir__() -> list[str]:
    return __all__
