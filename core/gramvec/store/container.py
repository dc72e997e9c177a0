"""The safetensors layout: the header's length, a JSON header, then raw little-endian arrays."""

import hashlib
import io
import json
import math
import mmap
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from ..errors import BadModel
from .matrices import Array, slices

VERSION = 2
ALIGNMENT = 64
MAX_HEADER = 1 << 22
FINGERPRINT_DIGITS = 32

_DTYPES = {"U8": "u1", "I8": "i1", "U32": "<u4", "I32": "<i4", "I64": "<i8", "F16": "<f2"}
_DTYPES |= {"F32": "<f4", "U16": "<u2"}
_NAMES = {np.dtype(dtype): name for name, dtype in _DTYPES.items()}
_BLANK = b"0" * FINGERPRINT_DIGITS


class Container(NamedTuple):
    arrays: dict[str, Array]
    metadata: Any
    fingerprint: str
    content: Array  # the whole file

    def is_intact(self) -> bool:
        """Whether the content still has its fingerprint. Reads every byte."""
        end = 8 + int.from_bytes(self.content[:8].tobytes(), "little")
        head = self.content[:end].tobytes().replace(self.fingerprint.encode(), _BLANK, 1)
        digest = hashlib.sha256(head)
        digest.update(self.content[end:].data)
        return digest.hexdigest()[:FINGERPRINT_DIGITS] == self.fingerprint


def write(file: BinaryIO, arrays: Mapping[str, Array], metadata: Any) -> None:
    """Stream arrays into a file. The fingerprint is a hash of it all, with itself as zeros."""
    padded = dict(_with_gaps(arrays))
    about = {"format": "gramvec", "version": str(VERSION), "fingerprint": _BLANK.decode()}
    header: dict[str, Any] = {"__metadata__": about | {"model": json.dumps(metadata)}}
    offset = 0
    for name, array in padded.items():
        span = [offset, offset := offset + array.nbytes]
        header[name] = {"dtype": _NAMES[array.dtype], "shape": array.shape, "data_offsets": span}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-(8 + len(text)) % ALIGNMENT)
    head = len(text).to_bytes(8, "little") + text

    digest = hashlib.sha256(head)
    file.write(head)
    for array in padded.values():
        for part in slices(len(array), math.prod(array.shape[1:])):
            piece = np.ascontiguousarray(array[part]).data
            digest.update(piece)
            file.write(piece)
    file.seek(head.index(_BLANK))
    file.write(digest.hexdigest()[:FINGERPRINT_DIGITS].encode())


def _with_gaps(arrays: Mapping[str, Array]) -> Iterator[tuple[str, Array]]:
    """safetensors allows no holes, so alignment takes arrays of its own."""
    for name, array in arrays.items():
        yield name, array
        if gap := -array.nbytes % ALIGNMENT:
            yield f"{name}.gap", np.zeros(gap, np.uint8)


def read(path: Path, content: Array | None = None) -> Container:
    """Map a file, after checking that its header is ours and agrees with its size.

    Given its `content`, as read-only bytes, `path` only names it.
    """
    try:
        with path.open("rb") if content is None else _head_of(content) as file:
            header = _read_header(file, path)
            start = file.tell()
            if content is None:
                mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                content = np.frombuffer(mapping, np.uint8)
    except OSError as error:
        raise BadModel(f"cannot open the model {path}: {error.strerror}") from None
    try:
        about = header.pop("__metadata__")
        if int(about["version"]) > VERSION:
            raise BadModel(
                f"{path} has format version {int(about['version'])} and this gramvec reads up to "
                f"{VERSION}: upgrade gramvec"
            )
        size = start + max(entry["data_offsets"][1] for entry in header.values())
        if size != len(content):
            raise BadModel(
                f"{path} is truncated or damaged: it has {len(content):,} bytes, not {size:,}"
            )
        arrays = {name: _view(content[start:], entry) for name, entry in header.items()}
        fingerprint = bytes.fromhex(about["fingerprint"]).hex()
        return Container(arrays, json.loads(about["model"]), fingerprint, content)
    except (KeyError, TypeError, ValueError, IndexError, OverflowError, RecursionError) as error:
        raise BadModel(f"{path} is damaged: its header is wrong ({error!r})") from None


def _head_of(content: Array) -> BinaryIO:
    return io.BytesIO(content[: 8 + MAX_HEADER].tobytes())


def _read_header(file: BinaryIO, path: Path) -> dict[str, Any]:
    length = int.from_bytes(file.read(8), "little")
    text = file.read(min(length, MAX_HEADER))
    if not text.startswith(b"{") or b'"gramvec"' not in text:
        raise BadModel(
            f"{path} is not a gramvec model. If it is a fastText, word2vec or GloVe file, convert "
            f"it with: gramvec import {path} -o {path.stem}.gramvec"
        )
    try:
        header: dict[str, Any] = json.loads(text)
    except (ValueError, RecursionError):
        raise BadModel(f"{path} is truncated or damaged: its header is not whole") from None
    return header


def _view(data: Array, entry: dict[str, Any]) -> Array:
    start, end = entry["data_offsets"]
    array = data[start:end].view(_DTYPES[entry["dtype"]]).reshape(entry["shape"])
    if not array.flags.aligned:
        raise ValueError("an array is not aligned")
    return array
