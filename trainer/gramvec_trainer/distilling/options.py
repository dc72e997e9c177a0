"""The options of `distill`, apart from it because the command line must load quickly."""

import dataclasses
from typing import Annotated

from gramvec.options import Range, check_options

from ..options import MAX_DIM


@dataclasses.dataclass(frozen=True, kw_only=True)
class Distilling:
    texts: Annotated[int, "Ask the teacher about so many short texts.", Range(20, 1 << 30)] = 50_000
    dim: Annotated[int | None, "Default: the model's.", Range(1, MAX_DIM)] = None
    quiet: Annotated[bool, "Print no progress."] = False

    def __post_init__(self) -> None:
        check_options(self)
