"""Embedding a whole file of texts, a batch at a time, with one sound model."""

import contextlib
import functools
import importlib
import shutil
import sys
import tempfile
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ..errors import BadInput, BadModel
from ..files.compression import compressing, is_compressed_name
from ..files.folders import list_files
from ..files.output import check_output, replacing
from ..files.progress import Reporter
from ..files.read_options import ReadOptions
from ..files.tables import Records, read_records
from ..parallel.workers import in_threads
from ..query.model import Model, load
from ..query.threads import thread_count
from . import vector_files
from .cluster_embed import embed_on_cluster
from .vector_files import Embedded, Encoded

STDOUT = Path("-")
BATCH_TEXTS = 4096  # bounds the memory of a batch's vectors when texts are very short


def embed_file(
    model_path: Path | None,
    texts: Path,
    output: Path,
    format: str,
    reading: ReadOptions,
    id_field: str | None = None,
    ray: str | None = None,
    **options: Any,
) -> None:
    """Write a vector for each record, as npy, jsonl or pgvector. `options` go to `Model.embed`.

    `ray` is the address of a cluster to do it on.
    """
    if format == "npy" and (output == STDOUT or is_compressed_name(output)):
        raise BadInput("npy needs an uncompressed file to write to")
    reporter, model_path = Reporter(), load(model_path).path
    paths = list_files([texts], reading, reporter.note)
    ids_path = output.with_suffix(".ids.jsonl") if format == "npy" else None
    for path in filter(None, [output, ids_path]):
        if path != STDOUT:
            check_output(path, [*paths, model_path])

    with contextlib.ExitStack() as stack:
        scratch = None if output == STDOUT else output.parent
        model = stack.enter_context(_private_copy(model_path, scratch))
        reporter.note(f"Model {model.fingerprint}")
        encode = vector_files.encoder(format, model.fingerprint)
        if ray is None:
            encoded = _embedded(model, read_records(paths, reading, id_field), encode, options)
        else:
            read = functools.partial(_read_file, reading, id_field)
            encoded = map(encode, embed_on_cluster(ray, model, paths, read, options))
        batches = _reported(encoded, reporter)
        del encoded  # so that closing `batches` closes it too
        stack.enter_context(contextlib.closing(batches))  # its threads end before the model does
        file = sys.stdout.buffer if output == STDOUT else stack.enter_context(replacing(output))
        file = stack.enter_context(compressing(file, output))
        if ids_path:
            ids = stack.enter_context(replacing(ids_path))
            vector_files.write_npy(file, ids, batches, model.dim)
            file.flush()  # a full disk must show before the ids replace their file
        else:
            for batch in batches:
                file.write(batch.vectors)


@contextlib.contextmanager
def _private_copy(path: Path, scratch: Path | None) -> Iterator[Model]:
    """A checked copy of a model. A mapped file changes under its reader if it is overwritten."""
    with tempfile.TemporaryDirectory(
        prefix=".gramvec-", dir=scratch, ignore_cleanup_errors=True
    ) as folder:
        with ThreadPoolExecutor(1) as pool:
            copying = pool.submit(_checked_copy, path, Path(folder, "model"))
            importlib.import_module("..query.engine", __package__)  # as slow, so meanwhile
            model = copying.result()
        # The mapping outlives the name, so even a killed run leaves no copy. Windows refuses this.
        shutil.rmtree(folder, ignore_errors=True)
        yield model


def _checked_copy(path: Path, copy: Path) -> Model:
    shutil.copyfile(path, copy)
    try:
        model = load(copy)
        model.verify()
    except BadModel:
        raise BadModel(
            f"{path} is damaged, or is being overwritten: its content does not match its "
            "fingerprint"
        ) from None
    return model


def _embedded(
    model: Model,
    batches: Iterable[Records],
    encode: Callable[[Embedded], Encoded],
    options: dict[str, Any],
) -> Iterator[Encoded]:
    """In order. This thread reads and writes, while others embed."""

    def embed(records: Records) -> Encoded:
        return encode(Embedded(records.ids, model.embed(records.texts, **options)))

    return in_threads(embed, _bounded(batches), thread_count())


def _reported(batches: Iterable[Encoded], reporter: Reporter) -> Generator[Encoded, None, None]:
    done = empty = 0
    with reporter.task("Embedding") as advance:
        for batch in batches:
            yield batch
            done, empty = done + batch.records, empty + batch.missing
            advance(done, f"{done:,} texts")
    reporter.note(f"Embedded {done:,} texts; {empty:,} had no vector")


def _read_file(reading: ReadOptions, id_field: str | None, path: Path) -> Iterator[Records]:
    return _bounded(read_records([path], reading, id_field))


def _bounded(batches: Iterable[Records]) -> Iterator[Records]:
    for records in batches:
        for start in range(0, len(records.texts), BATCH_TEXTS):
            part = slice(start, start + BATCH_TEXTS)
            yield records._replace(ids=records.ids[part], texts=records.texts[part])
