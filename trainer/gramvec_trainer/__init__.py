"""Training gramvec models."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .training import train

__all__ = ["train"]


def __getattr__(name: str) -> Any:
    """Importing Numba takes longer than `gramvec --help` may."""
    if name != "train":
        raise AttributeError(name)
    from .training import train

    return train
