"""Lists of word vectors: a header "words dim", then each word with its numbers in text or binary.

fastText's .vec is the text form, and GloVe's is the same without the header.
"""

import codecs
import collections
import re
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

from ..store.matrices import Array, decimals, slices
from ..store.metadata import Metadata
from ..store.schema import MAX_DIM
from .foreign import MAX_WORD_BYTES, Foreign, Job

_HEADER = re.compile(rb"\s*(-?\d{1,30})[ \t]+(-?\d{1,30})[ \t]*(?:\r\n|\n|\r)")
_FLORET = re.compile(rb"(\d+ ){6}\S+ \S*\D\s*\n")
_NUMBER = re.compile(rb"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf)", re.I).fullmatch
_NUMBER_IN_A_NAME = re.compile(rb"\d+|[1-9]\d*\.\d").fullmatch  # "apollo 11", "web 2.0"
_READ_BYTES = 1 << 22  # no line may be longer


def read(job: Job) -> Foreign:
    start = len(codecs.BOM_UTF8) * (job.data[:3] == codecs.BOM_UTF8)
    if _FLORET.match(job.data[:200]):
        raise job.refuse("it is a floret table, whose rows are not words. Import its .vec")
    claimed = None
    if header := _HEADER.match(job.data[start : start + 100]):
        claimed, start = (int(header[1]), int(header[2])), start + header.end()
        job.check_size(*claimed)
    rows = [line.split() for line in job.data[start : start + 30 * MAX_DIM].splitlines()[:30]]
    rows = [row for row in rows if row]
    if rows and all(len(row) > 1 and _NUMBER(row[-1]) for row in rows[:2]):
        dim = collections.Counter(len(row) - 1 for row in rows).most_common(1)[0][0]
        dim = claimed[1] if claimed and any(len(row) == claimed[1] + 1 for row in rows) else dim
        job.check_size(1, dim)
        dim_is_stated = claimed is not None and claimed[1] == dim
        words, kind = _read_text(job, start, dim, 1 + bool(header), dim_is_stated), "text"
        if not dim_is_stated and _is_bare_matrix(words):
            raise job.refuse("it has numbers but no words. Each line must start with its word")
        if _ends_inside_a_number(job):
            raise job.refuse("it is truncated inside its last number")
    elif claimed:
        words, kind, dim = _read_binary(job, start, claimed[1]), "binary", claimed[1]
    else:
        raise job.refuse("it is not a fastText, word2vec or GloVe file (text must not be UTF-16)")
    if claimed and claimed[0] > len(words):
        raise job.refuse(
            f"it is truncated: it holds {len(words):,} of the {claimed[0]:,} words of its header. "
            "Download it again or, if it was cut on purpose, correct its first line"
        )
    if claimed and claimed != (len(words), dim):
        job.reporter.note(
            f"The header says {claimed[0]:,} words of {claimed[1]} dimensions, but the file holds "
            f"{len(words):,} of {dim}. Importing those"
        )
    origin = {"imported": f"word2vec {kind}", "counts": "estimated from rank"}
    return Foreign(Metadata("whitespace", 0, 0, origin=origin), words, job.spilt(dim))


def _is_bare_matrix(words: list[bytes]) -> bool:
    """Whether the first column is a dimension. Distinct whole numbers name a graph's nodes."""
    if not all(map(_NUMBER, words)):
        return False
    return not all(map(bytes.isdigit, words)) or len(set(words)) < len(words)


def _ends_inside_a_number(job: Job) -> bool:
    """Whether the last number has no line end, and fewer decimals than all those before it."""
    tail = job.data[-200:]
    *before, last = (len(cell.partition(b".")[2]) for cell in tail.split()[-9:] or [b""])
    return not tail[-1:].isspace() and len(before) == 8 and last < min(before) == max(before)


def _line_batches(job: Job, start: int) -> Iterator[list[bytes]]:
    data = job.data
    with job.reporter.task("Reading", len(data)) as advance:
        while start < len(data):
            end = start + _READ_BYTES
            if end < len(data):
                end = (data.rfind(b"\n", start, end) + 1) or (data.rfind(b"\r", start, end) + 1)
            if not end:
                raise job.refuse(f"a line is longer than {_READ_BYTES:,} bytes")
            yield data[start:end].splitlines()
            advance(start := min(end, len(data)))


def _read_text(job: Job, start: int, dim: int, first: int, dim_is_stated: bool) -> list[bytes]:
    words: list[bytes] = []
    for lines in _line_batches(job, start):
        pairs = [line.split(None, 1) for line in lines if line.strip()]
        try:
            vectors = _parse([pair[1] for pair in pairs], dim)
        except (ValueError, IndexError):
            pairs = [
                _odd_row(job, n, line, dim, dim_is_stated)
                for n, line in enumerate(lines, first)
                if line.strip()
            ]
            vectors = _parse([pair[1] for pair in pairs], dim)
        words += [pair[0] for pair in pairs]
        job.spill.write(vectors.data)
        first += len(lines)
    return words


def _parse(rows: list[bytes], dim: int) -> Array:
    vectors = np.loadtxt(rows, np.float32, comments=None) if rows else np.empty(0, np.float32)
    return vectors.reshape(len(rows), dim)


def _odd_row(job: Job, number: int, line: bytes, dim: int, dim_is_stated: bool) -> list[bytes]:
    """The word and the numbers of a line whose word may be blank or hold spaces."""
    cells = line.split()
    word, numbers = b" ".join(cells[:-dim]), cells[-dim:]
    extra = cells[1:-dim]
    stands_out = all(map(bytes.isdigit, extra)) and all(b"." in cell for cell in numbers)
    is_name = stands_out or (dim_is_stated and all(map(_NUMBER_IN_A_NAME, extra)))
    too_many = bool(extra) and all(map(_NUMBER, extra)) and not is_name
    too_few = len(cells) < dim + (not line[:1].isspace())
    if too_many or too_few or not all(map(_NUMBER, numbers)):
        is_last = job.data[-len(line) :] == line
        cause = ", so the file is probably truncated" if is_last else ""
        raise job.refuse(f"line {number:,} is not a word and {dim} numbers{cause}")
    return [word, b" ".join(numbers)]


def _read_binary(job: Job, at: int, dim: int) -> list[bytes]:
    data, words = job.data, list[bytes]()
    with job.reporter.task("Reading", len(data)) as advance:
        while len(data) - at > 2 or data[at:].strip():
            space = data.find(b" ", at, at + MAX_WORD_BYTES)
            word, at = data[at:space].lstrip(b"\r\n") if space >= 0 else b"", space + 1 + 4 * dim
            if space < 0 or at > len(data) or b"\0" in word or b"\n" in word:
                raise job.refuse(
                    f"it is truncated or damaged at word {len(words) + 1:,}, or the {dim} "
                    "dimensions of its header are wrong"
                )
            words.append(word)
            job.spill.write(data[space + 1 : at])
            if not len(words) % 10_000:
                advance(at)
    return words


def write(file: BinaryIO, words: list[str], vectors: Array, binary: bool) -> None:
    file.write(b"%d %d\n" % vectors.shape)
    for part in slices(*vectors.shape):
        for word, row in zip(words[part], np.ascontiguousarray(vectors[part]), strict=True):
            file.write(b"%b %b\n" % (word.encode(), row.tobytes() if binary else decimals(row)))
