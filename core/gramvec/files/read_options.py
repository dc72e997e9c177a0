"""How to read users' files. `train` and `embed` take their flags from here."""

import codecs
import dataclasses
from typing import Annotated

from ..errors import BadInput
from ..options import check_options


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReadOptions:
    encoding: Annotated[str, "Of the input."] = "utf-8"
    field: Annotated[tuple[str, ...], "A field of a table to read."] = ()

    def __post_init__(self) -> None:
        check_options(self)
        try:
            codecs.lookup(self.encoding)
            "".encode(self.encoding)  # refuses codecs that are not for text, such as hex
        except LookupError:
            raise BadInput(f"--encoding: {self.encoding!r} is not a known text encoding") from None
