"""From the files and folders that a user names to the files to read."""

import codecs
import fnmatch
import os
import re
import reprlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..errors import BadInput
from . import json_records
from .input_file import STDIN, InputFile
from .read_options import ReadOptions
from .tables import TABLE_SUFFIXES

SNIFFED_BYTES = 1 << 16

Note = Callable[[str], None]

_ABOUT_THE_DATA = re.compile(r"readme|licen[cs]e|copying|notice", re.I)


def list_files(paths: Iterable[Path], options: ReadOptions, note: Note) -> list[Path]:
    """The files themselves, and in each folder's place the files that are chosen from it."""
    paths, files = list(paths), []
    for path in paths:
        if path != STDIN and not os.path.exists(path):  # noqa: PTH110 - Path raises on long names
            raise BadInput(f"cannot read {str(path)[:500]}: no such file or folder")
    folders = {path for path in paths if path != STDIN and path.is_dir()}
    if options.pattern and not folders:
        raise BadInput("--pattern chooses among the files of a folder, and no folder was given")
    listed = set(paths)  # a recursive glob names both a folder and what is in it
    for path in paths:
        if path not in folders:
            files.append(path)
        elif not folders.intersection(path.parents):
            files += [file for file in _chosen(path, options, note) if file not in listed]
    return files


def _chosen(folder: Path, options: ReadOptions, note: Note) -> list[Path]:
    found = [path for path in sorted(_walk(folder)) if _matches(path, folder, options.pattern)]
    if options.pattern and not found:
        raise BadInput(f"no file in {folder} matches --pattern {' or '.join(options.pattern)}")
    prose, tables, unreadable = list[Path](), list[Path](), list[Path]()
    for path in found:
        file = InputFile(path, options.encoding)
        head = _head(file) if path.is_file() else None
        if file.suffix == ".parquet":
            tables.append(path)
        elif head is None:
            unreadable.append(path)
        elif file.suffix in TABLE_SUFFIXES or json_records.looks_like_json(head):
            tables.append(path)
        else:
            prose.append(path)

    def skip(paths: list[Path], what: str) -> None:
        if paths:
            names = reprlib.repr([path.name for path in paths])
            note(f"Skipping {len(paths)} {what} in {folder}: {names}")

    skip(unreadable, "binary file(s) or broken link(s)")
    if not (prose or tables):
        raise BadInput(f"the folder {folder} has no text files")
    if options.field or not prose:
        return sorted(prose + tables)
    if tables and not _are_stray(tables, prose):
        raise BadInput(
            f"the folder {folder} is mostly tables, such as {tables[0].name}: give --field to "
            "read them, or choose its prose with --pattern, as in --pattern '*.txt'"
        )
    skip(tables, "table(s), which need --field,")
    return prose


def _walk(folder: Path) -> Iterator[Path]:
    """Every file below that is not hidden. Links are followed, but to each folder only once."""

    def refuse(error: OSError) -> None:
        raise BadInput(f"cannot read {error.filename}: {error.strerror}")

    visited = set(folder.resolve().parents)  # a link upwards would bring in the folder's siblings
    for parent, subfolders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        yield from (Path(parent, name) for name in names if not name.startswith("."))


def _matches(path: Path, folder: Path, patterns: tuple[str, ...]) -> bool:
    """A pattern may fit a file's name or its path below the folder, in any case."""
    names = [path.name.lower(), path.relative_to(folder).as_posix().lower()]
    return not patterns or any(
        fnmatch.filter(names, pattern.lower().replace("**/", "*")) for pattern in patterns
    )


def _head(file: InputFile) -> str | None:
    """The start of a file's text, or None if it is binary."""
    with file.open() as binary:
        start = binary.read(SNIFFED_BYTES)
    head = start.decode(file.encoding, "replace").removeprefix("\ufeff")
    is_wide_text = start.startswith((codecs.BOM_LE, codecs.BOM_BE))  # reading asks for --encoding
    return None if "\0" in head and not is_wide_text else head


def _are_stray(tables: list[Path], prose: list[Path]) -> bool:
    """Whether the prose is the folder's matter, and not just notes beside a data set."""
    matter = [path for path in prose if not _ABOUT_THE_DATA.match(path.name)]
    return len(tables) < len(matter) or _size(tables) <= _size(matter)


def _size(paths: list[Path]) -> int:
    return sum(path.stat().st_size for path in paths)
