"""Embedding files on Ray Data. Workers read and embed them; the driver gets batches in order."""

import contextlib
import functools
import logging
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import GramvecError
from ..files.tables import USUAL_ID, RecordIds, Records
from ..query.model import Model
from ..query.threads import LIMITS
from .cluster import SharedFile, connected
from .vector_files import Embedded

TASK_BYTES = 1 << 20  # smaller files share a task
BLOCK_BYTES = 8 << 20  # of vectors, which a task sends on before it ends

Read = Callable[[Path], Iterable[Records]]


class _Batch(NamedTuple):
    path: Path
    embedded: Embedded  # records without ids are numbered within their file


def embed_on_cluster(
    address: str, model: Model, paths: list[Path], read: Read, options: dict[str, Any]
) -> Iterator[Embedded]:
    """What one machine would give. `read` runs on the workers, and `options` go to `embed`."""
    groups = list(_grouped(map(SharedFile.of, paths)))
    with connected(address):
        import ray

        # Ray copies an object to a node once, and the workers there all map that copy.
        shipped = ray.put(model.file.content)
        work = functools.partial(_embed_group, groups, shipped, read, options)
        with contextlib.closing(_results(work, len(groups))) as batches:
            yield from _numbered_through(batches)


def _grouped(files: Iterable[SharedFile]) -> Iterator[list[SharedFile]]:
    group, size = list[SharedFile](), 0
    for file in files:
        group.append(file)
        if (size := size + file.size) >= TASK_BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group


def _results(work: Callable[[int], Iterator[_Batch]], tasks: int) -> Generator[_Batch, None, None]:
    """All that `work` yields for each number below `tasks`, in order."""
    import pyarrow
    import ray.data

    def pickled(result: _Batch | GramvecError) -> Any:
        return pyarrow.table({"result": pyarrow.array([pickle.dumps(result)], "large_binary")})

    def run(numbers: dict[str, Any]) -> Iterator[Any]:
        try:
            for number in numbers["id"].tolist():
                yield from map(pickled, work(number))
        except GramvecError as error:  # as a result, it keeps its turn and its wording
            yield pickled(error)

    logging.getLogger("ray.data").setLevel(logging.ERROR)
    dataset = ray.data.range(tasks, override_num_blocks=tasks)
    settings = dataset.context  # its own copy
    settings.execution_options.preserve_order = True
    settings.target_max_block_size = BLOCK_BYTES
    settings.enable_progress_bars = settings.print_on_execution_start = False
    dataset = dataset.map_batches(run, batch_size=None)
    for block in dataset.iter_batches(batch_size=None, batch_format="pyarrow"):
        for cell in block["result"]:
            result = pickle.loads(cell.as_buffer())
            if isinstance(result, GramvecError):
                raise result
            yield result


def _embed_group(
    groups: list[list[SharedFile]], shipped: Any, read: Read, options: dict[str, Any], number: int
) -> Iterator[_Batch]:
    LIMITS.threads = 1  # Ray runs a worker for each CPU
    model = _opened(shipped)
    for file in groups[number]:
        file.check()
        for records in read(file.path):
            yield _Batch(file.path, Embedded(records.ids, model.embed(records.texts, **options)))


@functools.lru_cache(maxsize=1)
def _opened(shipped: Any) -> Model:
    import ray

    return Model(Path("the shipped model"), ray.get(shipped))


def _numbered_through(batches: Iterable[_Batch]) -> Iterator[Embedded]:
    """Each file's records were numbered from 1, if they have no ids."""
    record_ids = RecordIds(USUAL_ID)
    for path, (ids, vectors) in batches:
        given = None if isinstance(ids, range) else ids
        yield Embedded(record_ids.of(path, given, len(ids)), vectors)
