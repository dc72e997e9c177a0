"""The filters of a neighbour query."""

import dataclasses
from typing import Annotated

from ..options import Range, check_options


@dataclasses.dataclass(frozen=True, kw_only=True)
class Filters:
    """The keywords of `Model.neighbors`, the flags of its command and the fields of its routes."""

    min_count: Annotated[int, "Only words seen at least this often.", Range(0, 1 << 53)] = 0
    min_score: Annotated[float | None, "Only words with at least this cosine.", Range(-1, 1)] = None
    prefix: Annotated[str, "Only words that start with this."] = ""
    exclude: Annotated[tuple[str, ...], "Words to leave out."] = ()
    letters_only: Annotated[bool, "No words with digits or punctuation."] = False
    exclude_variants: Annotated[bool, "No other case or inflection of the query."] = False
    exact: Annotated[bool, "Scan every word, even where the model has an index."] = False

    def __post_init__(self) -> None:
        check_options(self)


NO_FILTERS = Filters()
