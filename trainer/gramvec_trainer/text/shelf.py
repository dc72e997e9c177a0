"""Arrays that wait on disk, so that memory does not grow with the corpus."""

import mmap
import tempfile
import threading
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from gramvec.parallel.workers import Workers
from gramvec.store.matrices import Array


class ScratchFile:
    """A temporary file of arrays, which threads take turns to read and write at any place."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115 - until `close`
        self._turn, self._size = threading.Lock(), 0

    def reserve(self, array: Array) -> int:
        """The offset of room for it, after all that was reserved before. For one thread only."""
        offset = self._size
        self._size += array.nbytes
        return offset

    def write(self, array: Array, offset: int) -> None:
        with self._turn:
            self._file.seek(offset)
            self._file.write(array.data)
            self._file.flush()

    def read_into(self, array: Array, offset: int) -> None:
        with self._turn:
            self._file.seek(offset)
            self._file.readinto(array.data)

    def mapped(self) -> mmap.mmap:
        return mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)

    def close(self) -> None:
        self._file.close()


class Shelved(NamedTuple):
    """An array on a shelf. Any thread may read any part of it."""

    file: ScratchFile
    offset: int
    length: int
    dtype: np.dtype[Any]

    def read(self, start: int = 0, end: int | None = None) -> Array:
        array = np.empty((self.length if end is None else end) - start, self.dtype)
        self.file.read_into(array, self.offset + start * self.dtype.itemsize)
        return array


class Shelf:
    """A context manager. Each thread writes to a file of its own, so that none waits."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[int, ScratchFile] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Freeing a file's pages takes long enough to share out.
        with Workers(max(1, len(self._files))) as workers:
            list(workers.map(ScratchFile.close, self._files.values()))

    def put(self, array: Array) -> Shelved:
        thread = threading.get_ident()
        if thread not in self._files:
            self._files[thread] = ScratchFile(self._folder)
        file = self._files[thread]
        offset = file.reserve(array)
        file.write(array, offset)
        return Shelved(file, offset, len(array), array.dtype)
