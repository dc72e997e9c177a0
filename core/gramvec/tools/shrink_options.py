"""The options of `shrinking.shrink`, apart from it because the command line must load quickly."""

import dataclasses
from typing import Annotated, Literal

from ..options import Range, check_options

_COUNT = Range(1, 1 << 62)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Shrinking:
    precision: Annotated[Literal["int8", "float16", "float32"], "Of the stored rows."] = "int8"
    dim: Annotated[int | None, "Keep this many dimensions.", _COUNT] = None
    max_words: Annotated[int | None, "Keep this many words, the commonest.", _COUNT] = None
    max_ngrams: Annotated[
        int | None, "Keep this many n-gram rows. Default: as many as words.", Range(0, 1 << 62)
    ] = None
    max_rare: Annotated[
        int | None,
        "Keep this many rare words. Default: all, if every word is kept.",
        Range(0, 1 << 62),
    ] = None
    max_size: Annotated[int | None, "Prune until the file fits, as in 10MB.", _COUNT] = None

    def __post_init__(self) -> None:
        check_options(self)
