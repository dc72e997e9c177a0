"""A file that a user names, as bytes, as text or as lines."""

import codecs
import io
import itertools
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import BadInput
from .compression import decompressing, is_decompression_error, plain_suffix

STDIN = Path("-")
PIECE_CHARACTERS = 1 << 18

_SPREADSHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"}


class InputFile:
    """A file or standard input, compressed or not. It may be a pipe, so its text is read once."""

    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        self.path, self.encoding = path, encoding
        self.suffix = plain_suffix(path)
        self._unread = self._decoded()
        self._head: str | None = None

    def __str__(self) -> str:
        return "standard input" if self.path == STDIN else str(self.path)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The bytes, decompressed."""
        try:
            with self._open_raw() as raw, decompressing(raw) as file:
                yield file
        except Exception as error:
            if not (isinstance(error, OSError) or is_decompression_error(error)):
                raise
            reason = getattr(error, "strerror", None) or error
            raise BadInput(f"cannot read {self}: {reason}") from None

    def _open_raw(self) -> io.BufferedReader:
        if self.path == STDIN:
            return io.BufferedReader(sys.stdin.buffer)  # type: ignore[arg-type]
        return self.path.open("rb")

    def close(self) -> None:
        """For a file whose text will not be read to its end."""
        self._unread.close()

    def head(self) -> str:
        """The start of the text. Looking at it does not use it up."""
        if self._head is None:
            self._head = next(self._unread, "")
        return self._head

    def pieces(self) -> Iterator[str]:
        """The text in pieces that may end anywhere, with line feeds for all line ends."""
        return itertools.chain([self.head()], self._unread)

    def line_batches(self) -> Iterator[list[str]]:
        """Whole lines without their ends, about a piece at a time."""
        unended: list[str] = []
        for piece in self.pieces():
            lines = piece.split("\n")
            rest = lines.pop()
            if lines:
                lines[0] = "".join([*unended, lines[0]])
                unended.clear()
                yield lines
            unended.append(rest)
        last = "".join(unended)
        unended.clear()  # or a very long line would be held twice
        if last:
            yield [last]

    def _decoded(self) -> Generator[str, None, None]:
        if self.suffix in _SPREADSHEETS:
            raise BadInput(f'{self} is a spreadsheet: save its sheet as "CSV UTF-8", and give that')
        line, waiting = 1, ""
        with self.open() as binary:
            try:
                for text in _decoded_blocks(binary, self.encoding):
                    if "\0" in text:
                        line += text.count("\n", 0, text.index("\0"))
                        raise BadInput(
                            f"{self} is binary, or text that needs --encoding (such as utf-16): "
                            f"line {line:,} has NUL"
                        )
                    line += text.count("\n")
                    waiting += text.replace("\ufeff", "")
                    if len(waiting) > PIECE_CHARACTERS * 3 // 4:
                        yield waiting
                        waiting = ""
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object.count(b"\n", 0, error.start)
                raise BadInput(
                    f"{self} is not {self.encoding} text at line {line:,}: "
                    "name its encoding with --encoding (such as cp1252 or utf-16)"
                ) from None
        if waiting:
            yield waiting


def _decoded_blocks(binary: BinaryIO, encoding: str) -> Iterator[str]:
    """Not TextIOWrapper, which decodes ahead of what it returns and so hides an error's line."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    while block := binary.read(PIECE_CHARACTERS):
        yield decoder.decode(block)
    yield decoder.decode(b"", final=True)
