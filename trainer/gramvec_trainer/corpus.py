"""From what the user names, or hands over, to blocks of UTF-8 that end between words."""

import itertools
import os
import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from gramvec.errors import BadInput
from gramvec.files.folders import list_files
from gramvec.files.input_file import InputFile
from gramvec.files.output import PathLike
from gramvec.files.progress import Reporter
from gramvec.files.read_options import ReadOptions
from gramvec.files.tables import is_table, read_texts
from gramvec.text.query_text import utf8

CorpusLike = PathLike | Iterable[PathLike] | Iterable[str | Sequence[str]]

BLOCK_CHARACTERS = 1 << 20

_FILE_NAME = re.compile(r"-|\S*/\S*|\S+\.[A-Za-z]\w{1,6}")


class Corpus:
    """Read once. Each text, record and line ends in a line feed."""

    def __init__(self, corpus: CorpusLike, reading: ReadOptions, reporter: Reporter) -> None:
        self._reading, self._reporter = reading, reporter
        paths, self._texts = _paths_or_texts(corpus)
        self.files = list_files(paths, reading, reporter.note)

    def blocks(self) -> Iterator[bytes]:
        pending, length, read = list[str](), 0, 0
        with self._reporter.task("Reading") as advance:
            for piece in self._pieces():
                pending.append(piece)
                if (length := length + len(piece)) >= BLOCK_CHARACTERS:
                    text = "".join(pending)
                    end = _last_break(text)
                    pending, length, read = [text[end:]], len(text) - end, read + end
                    yield utf8(text[:end])
                    advance(read, f"{read / 1e6:,.0f}M characters")
            yield utf8("".join(pending))

    def _pieces(self) -> Iterator[str]:
        fields, tables = self._reading.field, 0
        for path in self.files:
            file = InputFile(path, self._reading.encoding)
            if is_table(file, fields):
                tables += 1
                for texts in filter(None, read_texts(file, self._reading)):
                    yield "\n".join(texts) + "\n"
            else:
                yield from file.pieces()
                yield "\n"
        if fields and not tables:
            raise BadInput(f"--field needs a table that has {fields[0]!r}, and there is none")
        for text in self._texts:
            yield _line(text)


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


def _last_break(text: str) -> int:
    """After the last white space, or in text that has none, after the last clause."""
    for marks in (" \n\t", "。，、;\u00a0"):
        if end := max(map(text.rfind, marks)) + 1:
            return end
    return len(text)
