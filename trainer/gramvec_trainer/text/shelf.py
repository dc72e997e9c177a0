"""Arrays that wait on disk, so that memory does not grow with the corpus."""

import os
import tempfile
import threading
from pathlib import Path
from typing import IO, Any, NamedTuple, Self

import numpy as np

from gramvec.parallel.workers import Workers
from gramvec.store.matrices import Array


class Shelved(NamedTuple):
    """An array on a shelf. Any thread may read any part of it."""

    file: IO[bytes]
    offset: int
    length: int
    dtype: np.dtype[Any]

    def read(self, start: int = 0, end: int | None = None) -> Array:
        array = np.empty((self.length if end is None else end) - start, self.dtype)
        if len(array):
            os.preadv(self.file.fileno(), [array.data], self.offset + start * self.dtype.itemsize)
        return array


class Shelf:
    """A context manager. Each thread has a file of its own: writers to one file take turns."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[int, IO[bytes]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # Freeing a file's pages takes long enough to share out.
        with Workers(max(1, len(self._files))) as workers:
            list(workers.map(lambda file: file.close(), self._files.values()))

    def put(self, array: Array) -> Shelved:
        thread = threading.get_ident()
        if thread not in self._files:
            self._files[thread] = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        file = self._files[thread]
        offset = file.tell()
        file.write(array.data)
        file.flush()
        return Shelved(file, offset, len(array), array.dtype)
