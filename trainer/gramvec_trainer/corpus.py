"""From what the user names, or hands over, to blocks of UTF-8 that end between words."""

import codecs
import os
import re
import reprlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gramvec.errors import BadInput
from gramvec.files.read_options import ReadOptions
from gramvec.lines import utf8
from gramvec.output import PathLike
from gramvec.progress import Reporter
from gramvec.records import BLOCK, STDIN, Source, Table

CorpusLike = PathLike | Iterable[PathLike] | Iterable[str | Sequence[str]]

_FILE_NAME = re.compile(r"-|\S*/\S*|\S+\.[A-Za-z]\w{1,6}")
_SNIFFED = 1 << 16


class Corpus:
    """Read once. Each text, record and line ends in a line feed."""

    def __init__(self, corpus: CorpusLike, reading: ReadOptions, reporter: Reporter) -> None:
        self._reading, self._reporter = reading, reporter
        self._texts: Iterable[object] = ()
        self.files: list[Path] = []
        items = [corpus] if isinstance(corpus, str | os.PathLike) else corpus
        if not isinstance(items, Iterable):
            raise BadInput(f"a corpus is paths or an iterable of texts, not {reprlib.repr(items)}")
        if items is not corpus or (isinstance(items, list | tuple) and all(map(_is_path, items))):
            self.files = [file for item in items for file in self._files(Path(item))]  # type: ignore[arg-type]
        else:
            self._texts = items

    def _files(self, path: Path) -> list[Path]:
        if path != STDIN and not os.path.exists(path):  # noqa: PTH110 - Path raises on long names
            raise BadInput(f"cannot read {str(path)[:500]}: no such file or folder")
        if not path.is_dir():
            return [path]
        visible = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file() and not any(p.startswith(".") for p in file.relative_to(path).parts)
        ]
        binary = [file for file in visible if self._is_binary(file)]
        if binary:
            names = reprlib.repr([file.name for file in binary])
            self._reporter.note(f"Skipping {len(binary)} binary file(s) in {path}: {names}")
        if len(binary) == len(visible):
            raise BadInput(f"the folder {path} has no text files")
        return sorted(set(visible) - set(binary))

    def _is_binary(self, path: Path) -> bool:
        source = Source(path, self._reading.encoding)
        with source.open() as file:
            head = file.read(_SNIFFED)
        if source.suffix == ".parquet" or head.startswith((codecs.BOM_LE, codecs.BOM_BE)):
            return False
        return "\0" in head.decode(source.encoding, "replace")

    def blocks(self) -> Iterator[bytes]:
        pending, length, read = list[str](), 0, 0
        with self._reporter.task("Reading") as advance:
            for piece in self._pieces():
                pending.append(piece)
                if (length := length + len(piece)) >= BLOCK:
                    text = "".join(pending)
                    end = _last_break(text)
                    pending, length, read = [text[end:]], len(text) - end, read + end
                    yield utf8(text[:end])
                    advance(read, f"{read / 1e6:,.0f}M characters")
            yield utf8("".join(pending))

    def _pieces(self) -> Iterator[str]:
        fields, tables = self._reading.field, 0
        for path in self.files:
            content = Source(path, self._reading.encoding).read(fields)
            if isinstance(content, Table):
                tables += 1
                yield from (content.text(record) + "\n" for record in content)
            else:
                yield from content
                yield "\n"
        if fields and not tables:
            raise BadInput("--field needs a .jsonl, .csv, .tsv or .parquet file, and there is none")
        for text in self._texts:
            yield _line(text)


def _is_path(item: object) -> bool:
    """A list of strings names files only if every one of them does, or looks as if it should."""
    if isinstance(item, str):
        return bool(_FILE_NAME.fullmatch(item[:500])) or os.path.exists(item)  # noqa: PTH110
    return isinstance(item, os.PathLike)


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
