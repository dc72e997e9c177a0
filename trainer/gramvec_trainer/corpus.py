"""From what the user names, or hands over, to pieces of text that can be read side by side."""

import io
import itertools
import os
import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gramvec.errors import BadInput
from gramvec.files.compression import is_compressed_name
from gramvec.files.folders import list_files
from gramvec.files.input_file import PIECE_CHARACTERS, InputFile
from gramvec.files.output import PathLike
from gramvec.files.progress import Reporter
from gramvec.files.read_options import ReadOptions
from gramvec.files.tables import is_table
from gramvec.text.query_text import utf8

from .text import pieces
from .text.pieces import (
    Block,
    FileRange,
    Files,
    Piece,
    file_parts,
    in_blocks,
    is_regular,
    is_utf8_prose,
    peeking,
)

CorpusLike = PathLike | Iterable[PathLike] | Iterable[str | Sequence[str]]

USUAL_COMPRESSION = 3

_FILE_NAME = re.compile(r"-|\S*/\S*|\S+\.[A-Za-z]\w{1,6}")


class Corpus:
    """Read once. Each text, record and line ends in a line feed."""

    def __init__(self, corpus: CorpusLike, reading: ReadOptions, reporter: Reporter) -> None:
        self._reading, self._has_table = reading, False
        paths, self._texts = _paths_or_texts(corpus)
        self.files = list_files(paths, reading, reporter.note)

    def pieces(self) -> Iterator[Piece]:
        """The text in order. How it is cut depends on the corpus alone.

        What only one reader can get through is read here, in the caller's thread, and handed on in
        blocks: an iterable, a pipe, or a table or compressed file that is most of the corpus.
        """
        sizes = [_text_bytes(path) for path in self.files]
        total, waiting, waiting_size = sum(sizes), list[Path](), 0
        for path, size in zip(self.files, sizes, strict=True):
            is_small = is_regular(path) and size < pieces.BLOCK_BYTES
            if waiting and (not is_small or waiting_size + size > pieces.BLOCK_BYTES):
                yield Files(tuple(waiting), self._reading)
                waiting, waiting_size = [], 0
            if is_small:
                self._look_for_table(path)
                waiting.append(path)
                waiting_size += size
            else:
                yield from self._large_file(path, size, is_most=2 * size > total)
        if waiting:
            yield Files(tuple(waiting), self._reading)
        if (fields := self._reading.field) and not self._has_table:
            raise BadInput(f"--field needs a table that has {fields[0]!r}, and there is none")
        yield from in_blocks(_text_parts(self._texts))

    def blocks(self) -> Iterator[bytes]:
        """The text as UTF-8, read and checked in this thread."""
        for piece in self.pieces():
            for block in piece.blocks():
                yield block.checked(block.text)

    def _large_file(self, path: Path, size: int, is_most: bool) -> Iterator[Piece]:
        if is_regular(path) and not is_most and _is_compressed(path):
            self._look_for_table(path)
            yield Files((path,), self._reading)
            return
        with peeking(path, self._reading) as file:
            self._has_table |= is_table(file, self._reading.field)
            if is_regular(path) and is_utf8_prose(file, self._reading) and not _is_compressed(path):
                for start in range(0, size, pieces.BLOCK_BYTES):
                    yield FileRange(path, start, start + pieces.BLOCK_BYTES)
            elif is_most or not is_regular(path):
                yield from in_blocks(file_parts(file, self._reading))
            else:
                yield Files((path,), self._reading)

    def _look_for_table(self, path: Path) -> None:
        if self._reading.field and not self._has_table:
            with peeking(path, self._reading) as file:
                self._has_table = is_table(file, self._reading.field)


def _text_bytes(path: Path) -> int:
    """A guess that is never too low for a plain file."""
    if not is_regular(path):
        return 0
    return path.stat().st_size * (USUAL_COMPRESSION if is_compressed_name(path) else 1)


def _is_compressed(path: Path) -> bool:
    with InputFile(path).open() as file:
        return not isinstance(getattr(file, "raw", None), io.FileIO)


def _text_parts(texts: Iterable[object]) -> Iterator[Block]:
    lines, length = list[str](), 0
    for line in map(_line, texts):
        lines.append(line)
        if (length := length + len(line)) >= PIECE_CHARACTERS:
            yield Block(utf8("".join(lines)))
            lines, length = [], 0
    yield Block(utf8("".join(lines)))


def _paths_or_texts(corpus: CorpusLike) -> tuple[list[Path], Iterable[object]]:
    """One of the two is empty. Only as much of an iterable is read as it takes to tell."""
    if isinstance(corpus, str | os.PathLike):
        return [Path(corpus)], ()
    if not isinstance(corpus, Iterable):
        raise BadInput(f"a corpus is paths or an iterable of texts, not {reprlib.repr(corpus)}")
    items: Iterator[Any] = iter(corpus)
    taken: list[Any] = []
    names_a_file = False  # then an odd string among the rest is a missing file, and not a text
    for item in items:
        taken.append(item)
        if isinstance(item, os.PathLike):
            continue
        if not isinstance(item, str):
            return [], itertools.chain(taken, items)
        exists = os.path.exists(item)  # noqa: PTH110 - Path raises on long names
        is_named_so = bool(_FILE_NAME.fullmatch(item[:500]))
        if not (exists or is_named_so or names_a_file):
            return [], itertools.chain(taken, items)
        names_a_file |= exists and is_named_so
    return list(map(Path, taken)), ()


def _line(text: object) -> str:
    try:
        if isinstance(text, dict):
            raise TypeError
        return text + "\n" if isinstance(text, str) else " ".join(text) + "\n"  # type: ignore[arg-type]
    except TypeError:
        raise BadInput(f"expected a text or a list of tokens, not {reprlib.repr(text)}") from None
