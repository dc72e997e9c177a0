"""Compressed files. An input is known by its content, and an output by its ending."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO

_SIGNATURES = {
    ".gz": re.compile(rb"\x1f\x8b"),
    ".bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"),  # a first block, or the end of no blocks
    ".xz": re.compile(rb"\xfd7zXZ\0"),
    ".zst": re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"),  # or a skippable frame
}


def is_compressed_name(path: Path) -> bool:
    return path.suffix.lower() in _SIGNATURES


def plain_suffix(path: Path) -> str:
    """A file's ending in lower case, less that of any compression."""
    return (path.with_suffix("") if is_compressed_name(path) else path).suffix.lower()


@contextmanager
def decompressing(file: BufferedReader) -> Iterator[BinaryIO]:
    head = file.peek(16)
    for suffix, signature in _SIGNATURES.items():
        if signature.match(head):
            with _wrapped(file, "rb", suffix) as unpacked:
                yield unpacked
            return
    yield file


@contextmanager
def compressing(file: BinaryIO, name: Path) -> Iterator[BinaryIO]:
    """Write to `file`, compressed if `name` asks for it. Leaves `file` open."""
    if is_compressed_name(name):
        with _wrapped(file, "wb", name.suffix.lower()) as packed:
            yield packed
    else:
        yield file


def is_decompression_error(error: Exception) -> bool:
    """Each decompressor that xopen may pick has an error class of its own."""
    kind = type(error)
    named = kind.__name__.lower().endswith(("lzmaerror", "zstderror", "isalerror"))
    return named or kind.__module__.startswith("zlib") or isinstance(error, EOFError)


def _wrapped(file: BinaryIO, mode: str, suffix: str) -> BinaryIO:
    from xopen import xopen  # slow to import, and plain files do not need it

    stream: BinaryIO = xopen(file, mode, format=suffix[1:], threads=0)  # type: ignore[call-overload]
    return stream
