"""What a model file says of itself, beside its arrays."""

import codecs
import dataclasses
import functools
from typing import Any, Literal, get_args

import numpy as np

from ..text.tokens import Tokenizer
from .arrays import UTF_8, NgramRule
from .matrices import Array, frozen

Oov = Literal["ngrams", "spelling", "parts", "full"]
Pooling = Literal["weighted", "fasttext"]
MAX_NGRAM = 20  # with MAX_DIM, bounds the scratch space that kernels take from the stack
MAX_PHRASE = 16  # tokens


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
    encoding: str = "utf-8"  # in which n-grams are hashed; another only for imported models
    longest_phrase: int = 1  # the most tokens in a vocabulary word; a phrase is spelt with spaces

    def __post_init__(self) -> None:
        numbers = (self.minn, self.maxn, self.buckets, self.tokens, self.ngrams)
        if not (
            all(type(number) is int and 0 <= number < 1 << 63 for number in numbers)
            and type(self.longest_phrase) is int
            and 1 <= self.longest_phrase <= MAX_PHRASE
            and self.buckets < 1 << 31
            and max(self.minn, self.maxn) <= MAX_NGRAM
            and self.tokenizer in get_args(Tokenizer)
            and self.oov in get_args(Oov)
            and self.pooling in get_args(Pooling)
            and isinstance(self.repeats, bool)
            and isinstance(self.origin, dict)
            and isinstance(self.encoding, str)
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
            if fields["tokenizer"] == "words":
                fields["tokenizer"] = "words-1"
        return cls(**fields)

    @property
    def rule(self) -> NgramRule:
        return NgramRule(self.minn, self.maxn, self.buckets, self.repeats, _charset(self.encoding))


@functools.cache
def _charset(encoding: str) -> Array:
    if codecs.lookup(encoding).name.startswith("utf-8"):
        return UTF_8
    encoded = (chr(letter).encode(encoding, "ignore")[:4] for letter in range(1 << 16))
    return frozen(np.array([int.from_bytes(each, "little") for each in encoded], np.uint32))
