"""Embedding a whole file of texts, a batch at a time, with one sound model."""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import BadInput, BadModel
from ..files.compression import compressing, is_compressed_name
from ..files.folders import list_files
from ..files.output import check_output, replacing
from ..files.progress import Reporter
from ..files.read_options import ReadOptions
from ..files.tables import Records, read_records
from ..query.model import Model, load
from . import vector_files
from .vector_files import Embedded

STDOUT = Path("-")
BATCH_TEXTS = 4096  # bounds the memory of a batch's vectors when texts are very short


def embed_file(
    model_path: Path | None,
    texts: Path,
    output: Path,
    format: str,
    reading: ReadOptions,
    id_field: str | None = None,
    **options: Any,
) -> None:
    """Write a vector for each record, as npy, jsonl or pgvector. `options` go to `Model.embed`."""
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
        batches = _embedded(model, read_records(paths, reading, id_field), reporter, options)
        file = sys.stdout.buffer if output == STDOUT else stack.enter_context(replacing(output))
        file = stack.enter_context(compressing(file, output))
        if ids_path:
            ids = stack.enter_context(replacing(ids_path))
            vector_files.write_npy(file, ids, batches, model.dim)
            file.flush()  # a full disk must show before the ids replace their file
        elif format == "jsonl":
            vector_files.write_jsonl(file, batches, model.fingerprint)
        else:
            vector_files.write_pgvector(file, batches)


@contextlib.contextmanager
def _private_copy(path: Path, scratch: Path | None) -> Iterator[Model]:
    """A checked copy of a model. A mapped file changes under its reader if it is overwritten."""
    with tempfile.TemporaryDirectory(
        prefix=".gramvec-", dir=scratch, ignore_cleanup_errors=True
    ) as folder:
        copy = shutil.copyfile(path, Path(folder, "model"))
        try:
            model = load(copy)
            model.verify()
        except BadModel:
            raise BadModel(
                f"{path} is damaged, or is being overwritten: its content does not match its "
                "fingerprint"
            ) from None
        # The mapping outlives the name, so even a killed run leaves no copy. Windows refuses this.
        shutil.rmtree(folder, ignore_errors=True)
        yield model


def _embedded(
    model: Model, batches: Iterable[Records], reporter: Reporter, options: dict[str, Any]
) -> Iterator[Embedded]:
    done = empty = 0
    with reporter.task("Embedding") as advance:
        for records in batches:
            for start in range(0, len(records.texts), BATCH_TEXTS):
                part = slice(start, start + BATCH_TEXTS)
                batch = Embedded(records.ids[part], model.embed(records.texts[part], **options))
                yield batch
                done += len(batch.ids)
                empty += int(batch.missing.sum())
                advance(done, f"{done:,} texts")
    reporter.note(f"Embedded {done:,} texts; {empty:,} had no vector")
