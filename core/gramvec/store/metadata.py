"""What a model file says of itself, beside its arrays."""

import dataclasses
from typing import Any, Literal, get_args

from ..text.tokens import Tokenizer
from .arrays import NgramRule

Oov = Literal["ngrams", "spelling"]
Pooling = Literal["weighted", "fasttext"]
MAX_NGRAM = 20  # with MAX_DIM, bounds the scratch space that kernels take from the stack


@dataclasses.dataclass(frozen=True)
class Metadata:
    tokenizer: Tokenizer
    minn: int
    maxn: int
    buckets: int = 0
    repeats: bool = True
    oov: Oov = "ngrams"
    pooling: Pooling = "weighted"
    origin: dict[str, Any] = dataclasses.field(default_factory=dict)  # how it was made
    tokens: int = 1  # the sum of the counts
    ngrams: int = 0  # keys that have a row
    typo_margin: float = 0.0
    reach: float | None = None  # how far the approximate search looks; None is always exact

    def __post_init__(self) -> None:
        numbers = (self.minn, self.maxn, self.buckets, self.tokens, self.ngrams)
        if not (
            all(type(number) is int and 0 <= number < 1 << 63 for number in numbers)
            and self.buckets < 1 << 31
            and max(self.minn, self.maxn) <= MAX_NGRAM
            and self.tokenizer in get_args(Tokenizer)
            and self.oov in get_args(Oov)
            and self.pooling in get_args(Pooling)
            and isinstance(self.repeats, bool)
            and isinstance(self.origin, dict)
            and isinstance(self.typo_margin, float)
            and isinstance(self.reach, float | None)
        ):
            raise ValueError("impossible metadata")

    @classmethod
    def read(cls, stored: Any) -> "Metadata":
        """From the JSON of any format version."""
        fields = dict(stored)
        if "caution" in fields:  # its name in version 1
            fields["typo_margin"] = fields.pop("caution")
        return cls(**fields)

    @property
    def rule(self) -> NgramRule:
        return NgramRule(self.minn, self.maxn, self.buckets, self.repeats)
