"""How to read users' files. `train` and `embed` take their flags from here."""

import dataclasses
from typing import Annotated, Literal

from ..errors import BadInput
from ..options import check_options

Quoting = Literal["auto", "csv", "none"]


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReadOptions:
    encoding: Annotated[str, "Of the input."] = "utf-8"
    field: Annotated[tuple[str, ...], "A field of a table to read, as title or item.title."] = ()
    pattern: Annotated[tuple[str, ...], "Which files of a folder to read, as '*.txt'."] = ()
    quoting: Annotated[Quoting, "In CSV and TSV, quotes enclose values (csv) or are text."] = "auto"

    def __post_init__(self) -> None:
        check_options(self)
        check_encoding(self.encoding)


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding)  # also refuses codecs that are not for text, such as hex
    except LookupError:
        raise BadInput(f"--encoding: {encoding!r} is not a known text encoding") from None
