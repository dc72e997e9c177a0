"""Training gramvec models."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .distilling.distillation import distill
    from .training import train

__all__ = ["distill", "train"]

_MODULES = {"distill": ".distilling.distillation", "train": ".training"}


def __getattr__(name: str) -> Any:
    """Importing Numba takes longer than `gramvec --help` may."""
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(importlib.import_module(_MODULES[name], __name__), name)
