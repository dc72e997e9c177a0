"""Reading, tokenising and counting a corpus's pieces on a Ray cluster.

Volumes come back in the pieces' order, so the rest of the numbering cannot tell where they were
made. These are plain tasks, since pieces are found one by one: a pipe has no known end.
"""

import collections
from collections.abc import Generator, Iterable, Iterator
from pathlib import Path
from typing import Any

from gramvec.errors import BadInput
from gramvec.query.threads import LIMITS
from gramvec.query.tokenizing import Memo
from gramvec.text.tokens import Tokenizer
from gramvec.tools.cluster import SharedFile, connected

from .pieces import Block, FileRange, Files, Piece
from .volumes import Volume, count_piece

AHEAD = 4  # pieces in hand for each of the cluster's CPUs
RETRIES = 5  # of a task whose worker dies


def count_on_cluster(
    address: str, pieces: Iterable[Piece | bytes], tokenizer: Tokenizer, pauses: bool
) -> Generator[Volume, None, None]:
    with connected(address):
        import ray

        count = ray.remote(max_retries=RETRIES)(_count)
        most = AHEAD * max(1, int(ray.cluster_resources().get("CPU", 0)))
        tasks: collections.deque[Any] = collections.deque()
        for piece in pieces:
            tasks.append(count.remote(*_portable(piece), tokenizer, pauses))
            if len(tasks) >= most:
                yield from _volumes(tasks.popleft())
        while tasks:
            yield from _volumes(tasks.popleft())


def _portable(piece: Piece | bytes) -> tuple[Piece, list[SharedFile]]:
    """The piece with paths that hold on any node, and the files that it will read."""
    if isinstance(piece, FileRange):
        file = SharedFile.of(piece.path)
        return piece._replace(path=file.path), [file]
    if isinstance(piece, Files):
        files = list(map(SharedFile.of, piece.paths))
        return piece._replace(paths=tuple(file.path for file in files)), files
    if isinstance(piece, bytes):
        return Block(piece), []
    return piece._replace(unchecked=tuple(map(Path.absolute, piece.unchecked))), []


def _count(
    piece: Piece, files: list[SharedFile], tokenizer: Tokenizer, pauses: bool
) -> Iterator[Volume | BadInput]:
    """If its worker dies, Ray runs it again, and skips as many results as it has passed on."""
    LIMITS.threads = 1  # Ray runs a worker for each CPU
    memo: Memo = {}
    try:
        for file in files:
            file.check()
        yield from count_piece(piece, tokenizer, pauses, memo)
    except BadInput as error:  # as a result, it keeps its wording
        yield error


def _volumes(task: Iterable[Any]) -> Iterator[Volume]:
    import ray

    for result in map(ray.get, task):
        if isinstance(result, BadInput):
            raise result
        yield result
