"""From a foreign file to a model, changing no vector."""

import contextlib
import dataclasses
import mmap
import os
import reprlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import BadInput
from ..files.input_file import STDIN, InputFile
from ..files.output import PathLike, check_output
from ..files.progress import Reporter
from ..files.read_options import check_encoding
from ..store.matrices import slices
from ..writing import fitting, hashing
from ..writing.draft import Draft
from ..writing.writer import write_model
from . import fasttext, word2vec
from .foreign import Foreign, Job

FITTED_NGRAMS = 500_000
HELD_OUT = 50  # one word in this many only checks the fitted n-grams
_UNSAYABLE = {ord(char): f"\\x{ord(char):02x}" for char in "\0\t\n\v\f\r"}


def import_model(
    path: PathLike,
    output: PathLike,
    *,
    fit_ngrams: bool = False,
    encoding: str = "utf-8",
    quiet: bool = False,
) -> dict[str, Any]:
    """Convert a fastText, word2vec or GloVe file, and report what it held."""
    check_encoding(encoding)
    source, target = InputFile(Path(path)), check_output(output, [path])
    with (
        tempfile.TemporaryFile(dir=target.parent) as spill,
        _unpacked(source, target.parent) as data,
    ):
        job = Job(str(source), data, spill, Reporter(quiet))
        head = data[:128]
        if head.startswith(b"PK\3\4"):
            raise job.refuse("it is a zip archive. Unzip it first")
        if b'"format":"gramvec"' in head:
            raise job.refuse("it is a gramvec model already")
        foreign = (fasttext.read if fasttext.matches(head) else word2vec.read)(job)
        draft, report = _cleaned(job, foreign, encoding)
        if fit_ngrams:
            if draft.metadata.maxn:
                raise job.refuse("--fit-ngrams is for files without n-grams, and it has its own")
            job.reporter.note("Fitting n-grams")
            report["held_out_cosine"] = _fit_ngrams(draft)
        job.reporter.note("Indexing and writing")
        write_model(target, draft)
    return {"format": foreign.metadata.origin["imported"], "dim": foreign.vectors.shape[1]} | report


@contextlib.contextmanager
def _unpacked(source: InputFile, scratch: Path) -> Iterator[mmap.mmap]:
    """Map a file, or if it is compressed or a pipe, a plain copy of it."""
    with contextlib.ExitStack() as stack:
        with source.open() as stream:
            head = stream.read(64)
            file: Any = None
            if source.path != STDIN and source.path.is_file():
                file = stack.enter_context(source.path.open("rb"))
            if not file or file.read(64) != head:
                file = stack.enter_context(tempfile.TemporaryFile(dir=scratch))
                file.write(head)
                shutil.copyfileobj(stream, file, 1 << 20)
                file.flush()
        if not os.fstat(file.fileno()).st_size:
            raise BadInput(f"cannot import {source}: it is empty")
        yield mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _cleaned(job: Job, foreign: Foreign, encoding: str) -> tuple[Draft, dict[str, Any]]:
    """Give every row a word of its own that can be asked for, and say which had to be renamed."""
    words, escaped, repeated = dict[str, None](), [], []
    copies: dict[str, int] = {}
    for raw in foreign.words:
        word = raw.decode(encoding, "backslashreplace")
        if not word.isalnum():
            word = word.translate(_UNSAYABLE) if word.strip(" ") else "\\x20"
            if word != raw.decode(encoding, "replace"):
                escaped.append(word)
        name = word
        while name in words:
            copies[word] = copies.get(word, 1) + 1
            name = f"{word}#{copies[word]}"
        if name != word:
            repeated.append(name)
        words[name] = None
    if escaped:
        job.reporter.note(
            f"{len(escaped):,} word(s) are blank or not valid {encoding} (see --encoding), and are "
            f"kept with escapes: {reprlib.repr(escaped)}"
        )
    if repeated:
        job.reporter.note(
            f"{len(repeated):,} duplicate word(s): the first keeps the name, and later ones are "
            f"kept as {reprlib.repr(repeated)}"
        )
    names, vectors, counts = list(words), foreign.vectors, foreign.counts
    for part in slices(*vectors.shape):
        if not (finite := np.isfinite(vectors[part]).all(axis=1)).all():
            raise job.refuse(f"{reprlib.repr(names[part][finite.argmin()])} has NaN or infinity")
    if counts is None:  # Zipf's law: these files list the commonest words first
        counts = 5 * len(names) // np.arange(1, len(names) + 1)
    rows = vectors[:0] if foreign.ngram_rows is None else foreign.ngram_rows
    # fastText hashed the bytes that it was given, so unseen words must be hashed in their encoding.
    metadata = dataclasses.replace(foreign.metadata, encoding=encoding if len(rows) else "utf-8")
    draft = Draft(metadata, names, counts, vectors, None, rows, foreign.contexts)
    report = {"words": len(names), "escaped_words": len(escaped), "duplicate_words": len(repeated)}
    return draft, report


def _fit_ngrams(draft: Draft) -> float | None:
    """Give a model n-gram rows. Returns their mean cosine on words that they were not fitted to."""
    draft.metadata = dataclasses.replace(draft.metadata, minn=3, maxn=6)
    words = draft.words[: fitting.MAX_WORDS]
    vectors, held = draft.vectors[: len(words)], slice(HELD_OUT // 2, None, HELD_OUT)
    fitted = np.delete(np.arange(len(words)), held)
    found = hashing.ngram_keys([words[i].encode() for i in fitted], draft.metadata.rule)
    keys, counts = np.unique(found.items, return_counts=True)
    keys = keys[np.argsort(-counts, kind="stable")[:FITTED_NGRAMS]]
    draft.ngram_keys = hashing.Keys(keys, np.arange(len(keys)))
    draft.ngram_rows = rows = np.zeros((len(keys), vectors.shape[1]), np.float32)
    fitting.fit([words[i] for i in fitted], vectors[fitted], draft.ngrams(), rows, ridge=0.02)
    return fitting.mean_cosine(vectors[held], fitting.composed(words[held], draft))
