"""Pieces of a corpus: small, picklable descriptions of text that any thread or machine can read.

Prose in UTF-8 is read as bytes, because decoding holds the GIL. Only its distinct chunks are
decoded, and if one is faulty, the file is read again as text to name the line.
"""

import codecs
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from gramvec.errors import BadInput
from gramvec.files.input_file import PIECE_CHARACTERS, STDIN, InputFile
from gramvec.files.read_options import ReadOptions
from gramvec.files.tables import is_table, read_texts
from gramvec.text.query_text import utf8

BLOCK_BYTES = 1 << 22  # a block ends at the first line end after a multiple of this...
LONG_LINE = 1 << 18  # ...unless that is further than this: then between words

_BREAKS = ["\n\r", " \t", "。，、;\u00a0"]  # where to cut, the best first


class Block(NamedTuple):
    """Text that has been read. Its end is the end of a line."""

    text: bytes
    unchecked: tuple[Path, ...] = ()  # the files that it came from without being decoded

    def blocks(self) -> Iterator["Block"]:
        yield self

    def checked(self, part: bytes) -> bytes:
        """Any part of the text that is cut between characters, as reading it as text leaves it."""
        if not self.unchecked:
            return part
        if b"\0" in self.text:  # it cuts chunks, so it is in none of them
            self._check_files()
        try:
            has_mark = "\ufeff" in part.decode()
        except UnicodeDecodeError:
            self._check_files()
            raise BadInput("a file of the corpus changed while it was being read") from None
        return part.replace(codecs.BOM_UTF8, b"") if has_mark else part

    def _check_files(self) -> None:
        for path in self.unchecked:
            for _ in InputFile(path).pieces():  # raises at a fault, with its line
                pass


class FileRange(NamedTuple):
    """The lines that start in a range of a file of plain UTF-8 prose. Ranges that meet share no
    text and miss none."""

    path: Path
    start: int
    end: int

    def blocks(self) -> Iterator[Block]:
        with InputFile(self.path).open() as file:

            def cut_near(place: int) -> int:
                file.seek(place)
                return place and place + _cut(file.read(LONG_LINE))

            start, end = cut_near(self.start), cut_near(self.end)
            file.seek(start)
            text = file.read(max(0, end - start))
        yield Block(_with_line_feeds(text), (self.path,))


class Files(NamedTuple):
    """Whole files of any kind."""

    paths: tuple[Path, ...]
    reading: ReadOptions

    def blocks(self) -> Iterator[Block]:
        return in_blocks(part for path in self.paths for part in self._parts(path))

    def _parts(self, path: Path) -> Iterator[Block]:
        with peeking(path, self.reading) as file:
            yield from file_parts(file, self.reading)


Piece = Block | FileRange | Files


@contextmanager
def peeking(path: Path, reading: ReadOptions) -> Iterator[InputFile]:
    """A file that is closed afterwards, even if only its head was read."""
    file = InputFile(path, reading.encoding)
    try:
        yield file
    finally:
        file.close()


def is_regular(path: Path) -> bool:
    """Whether it can be read twice, unlike a pipe."""
    return path != STDIN and path.is_file()


def is_utf8_prose(file: InputFile, reading: ReadOptions) -> bool:
    return codecs.lookup(file.encoding).name == "utf-8" and not is_table(file, reading.field)


def file_parts(file: InputFile, reading: ReadOptions) -> Iterator[Block]:
    """A file's text, in parts that may end anywhere. The last ends a line."""
    if is_table(file, reading.field):
        for texts in filter(None, read_texts(file, reading)):
            yield Block(utf8("\n".join(texts) + "\n"))
        return
    is_long = len(file.head()) > PIECE_CHARACTERS // 2  # or else it is all decoded already
    if is_long and is_regular(file.path) and is_utf8_prose(file, reading):
        with file.open() as binary:
            while text := binary.read(BLOCK_BYTES // 4):
                yield Block(_with_line_feeds(text), (file.path,))
    else:
        yield from (Block(utf8(text)) for text in file.pieces())
    yield Block(b"\n")


def in_blocks(parts: Iterable[Block]) -> Iterator[Block]:
    """Join parts that end anywhere, and cut them where ranges of one file would be cut."""
    pending, length, wanted = list[Block](), 0, BLOCK_BYTES
    for part in parts:
        pending.append(part)
        length += len(part.text)
        if length < wanted + LONG_LINE:
            continue
        text, unchecked = _joined(pending)
        start = 0
        while len(text) >= wanted + LONG_LINE:
            end = wanted + _cut(text[wanted : wanted + LONG_LINE])
            yield Block(text[start:end], unchecked)
            start, wanted = end, wanted + BLOCK_BYTES
        pending = [Block(text[start:], unchecked)]
        length, wanted = len(text) - start, wanted - start
    if length:
        yield _joined(pending)


def _joined(parts: list[Block]) -> Block:
    paths = dict.fromkeys(path for part in parts for path in part.unchecked)
    return Block(b"".join([part.text for part in parts]), tuple(paths))


def _cut(ahead: bytes) -> int:
    """Where to cut, given the next LONG_LINE bytes, or as many as there are."""
    for marks in _BREAKS:
        found = [(ahead.find(mark), len(mark)) for mark in map(str.encode, marks)]
        if ends := [place + size for place, size in found if place >= 0]:
            return min(ends)
        if len(ahead) < LONG_LINE:
            return len(ahead)
    return next((i for i, byte in enumerate(ahead[:4]) if byte & 0xC0 != 0x80), 0)


def _with_line_feeds(text: bytes) -> bytes:
    """CR LF becomes two line ends, which is the same, since empty lines are dropped."""
    return text.replace(b"\r", b"\n")
