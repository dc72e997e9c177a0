"""Reading users' files of text: prose, JSON Lines, CSV, TSV and Parquet, compressed or not."""

import codecs
import csv
import io
import itertools
import reprlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson
from xopen import xopen

from .errors import BadInput

STDIN = Path("-")
BLOCK = 1 << 20  # characters read at a time

COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}
FORMATS |= {".csv": "csv", ".tsv": "csv"}
_DELIMITERS = ",\t;|"

Record = dict[str, Any]


class Source(NamedTuple):
    """A file, or standard input, and how to read it."""

    path: Path
    encoding: str = "utf-8"

    def __str__(self) -> str:
        return "standard input" if self.path == STDIN else str(self.path)

    @property
    def suffix(self) -> str:
        """The file's ending, less that of any compression."""
        name = Path(self.path.name.lower())
        return (name.with_suffix("") if name.suffix in COMPRESSED else name).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with (
            unpacking(self),
            xopen(sys.stdin.buffer if self.path == STDIN else self.path, "rb", threads=0) as file,
        ):
            yield file

    def blocks(self) -> Iterator[str]:
        """The text in pieces that may end anywhere, with line feeds for all line ends."""
        line = 1
        with self.open() as binary:
            try:
                file = io.TextIOWrapper(binary, self.encoding)
                while block := file.read(BLOCK):
                    if "\0" in block:
                        raise BadInput(
                            f"{self} is binary, or text that needs --encoding (such as utf-16): "
                            f"line {line + block.count(chr(10), 0, block.index(chr(0))):,} has NUL"
                        )
                    line += block.count("\n")
                    yield block.replace("\ufeff", "")
            except UnicodeError as error:
                seen = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
                raise BadInput(
                    f"{self} is not {self.encoding} text at line {line + seen.count(10):,}: "
                    "name its encoding with --encoding (such as cp1252 or utf-16)"
                ) from None

    def read(self, fields: Sequence[str], id_field: str = "") -> "Iterator[str] | Table":
        """Blocks of prose, or the records of a table. A table without `fields` is refused."""
        if FORMATS.get(self.suffix) == "parquet":
            return Table(self, _parquet(self, fields, id_field), fields)
        blocks = self.blocks()
        head = next(blocks, "")
        blocks = itertools.chain([head], blocks)
        if _starts_with_json(head) or FORMATS.get(self.suffix) == "jsonl":
            return Table(self, _json_lines(self, lines(blocks)), fields)
        if self.suffix in FORMATS or (fields and self.path == STDIN):
            return Table(self, _delimited(self, lines(blocks), fields), fields)
        return blocks


@contextmanager
def unpacking(name: object) -> Iterator[None]:
    """Name the file when it cannot be read. Each decompressor has an error class of its own."""
    try:
        yield
    except Exception as error:
        if (
            isinstance(error, OSError | EOFError)
            or type(error).__name__.lower().endswith(("lzmaerror", "zstderror", "isalerror"))
            or type(error).__module__.startswith("zlib")
        ):
            reason = getattr(error, "strerror", None) or error
            raise BadInput(f"cannot read {name}: {reason}") from None
        raise


def check_encoding(encoding: str) -> None:
    try:
        codecs.lookup(encoding)
        "".encode(encoding)
    except LookupError:
        raise BadInput(f"--encoding: {encoding!r} is not a known text encoding") from None


def lines(blocks: Iterator[str]) -> Iterator[str]:
    """Whole lines, each with its line feed."""
    pending: list[str] = []
    for block in blocks:
        *whole, rest = block.split("\n")
        if whole:
            whole[0], pending = "".join([*pending, whole[0]]), []
            yield from (line + "\n" for line in whole)
        pending.append(rest)
    if any(pending):
        yield "".join([*pending, "\n"])


class Table:
    """Records, checked to have the chosen fields."""

    def __init__(self, source: Source, records: Iterator[Record], fields: Sequence[str]) -> None:
        self._source, self._records, self._fields = source, records, fields

    def __iter__(self) -> Iterator[Record]:
        unseen, names = set(self._fields), dict[str, None]()
        for record in self._records:
            if unseen or not self._fields:
                unseen -= record.keys()
                names |= dict.fromkeys(itertools.islice(record, max(0, 50 - len(names))))
            if not self._fields:
                break
            yield record
        if names and (unseen or not self._fields):
            raise _wrong_fields(self._source, sorted(unseen), list(names))

    def text(self, record: Record) -> str:
        """The chosen fields, a line each."""
        return "\n".join([self._text(field, record.get(field)) for field in self._fields])

    def _text(self, field: str, value: Any) -> str:
        if isinstance(value, list):
            return " ".join(self._text(field, item) for item in value)
        if isinstance(value, dict | bytes):
            raise BadInput(f"{self._source}: the field {field!r} holds {reprlib.repr(value)}")
        return "" if value is None else str(value)


def _wrong_fields(source: Source, missing: Sequence[str], names: Sequence[str]) -> BadInput:
    problem = f"has no field {missing[0]!r}" if missing else "holds records, not prose"
    listed = ", ".join(map(reprlib.repr, names[:50]))
    return BadInput(f"{source} {problem}: choose with --field among {listed}")


def _starts_with_json(head: str) -> bool:
    try:
        return isinstance(orjson.loads(head.lstrip().partition("\n")[0]), dict)
    except orjson.JSONDecodeError:
        return False


def _json_lines(source: Source, texts: Iterator[str]) -> Iterator[Record]:
    for number, line in enumerate(texts, 1):
        if line.isspace():
            continue
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            record = error.msg
        if not isinstance(record, dict):
            reason = f" ({record})" if isinstance(record, str) else ""
            raise BadInput(f"{source}, line {number:,}: expected one JSON object a line{reason}")
        yield record


def _delimited(source: Source, texts: Iterator[str], fields: Sequence[str]) -> Iterator[Record]:
    """The header is the first row, under any delimiter, that names every field."""
    csv.field_size_limit(1 << 30)
    names = list[str]()
    for line in itertools.islice(texts, 20):
        splits = {
            d: [n.strip() for n in next(csv.reader([line], delimiter=d))] for d in _DELIMITERS
        }
        default = "\t" if source.suffix == ".tsv" else ","
        delimiter = max(splits, key=lambda d: (len(splits[d]), d == default))
        names = max(names, splits[delimiter], key=len)
        if fields and set(fields) <= set(header := splits[delimiter]):
            break
    else:
        if names:
            raise _wrong_fields(source, [field for field in fields if field not in names], names)
        return
    for field in fields:
        if header.count(field) > 1:
            raise BadInput(f"{source} has more than one column named {field!r}")
    rows = (
        _tab_rows(texts)
        if delimiter == "\t"
        else csv.reader(texts, strict=True, delimiter=delimiter)
    )
    number = 0
    try:
        for number, row in enumerate(rows, 1):
            if any(row[len(header) :]):
                raise BadInput(
                    f"{source}, record {number:,}: {len(row)} values under {len(header)} column "
                    f"names. Put values that hold {delimiter!r} in quotes"
                )
            if any(map(str.strip, row)):
                yield dict(itertools.zip_longest(header, row[: len(header)]))
    except csv.Error as error:
        raise BadInput(f"{source}, record {number + 1:,}: broken quotes ({error})") from None


def _tab_rows(texts: Iterator[str]) -> Iterator[list[str]]:
    """Spreadsheets quote cells in TSV, and other programs leave quotes in them as they are."""
    while line := next(texts, ""):
        taken = [line]
        more = (taken.append(text) or text for text in itertools.islice(texts, 100))  # type: ignore[func-returns-value]
        try:
            yield next(csv.reader(itertools.chain([line], more), delimiter="\t", strict=True))
        except csv.Error:
            yield from (text.rstrip("\n").split("\t") for text in taken)


def _parquet(source: Source, fields: Sequence[str], id_field: str) -> Iterator[Record]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise BadInput(f"reading {source} needs the parquet extra: pip install pyarrow") from None
    try:
        with pyarrow.parquet.ParquetFile(source.path) as file:
            names = file.schema_arrow.names
            if not fields or not set(fields) <= set(names):
                raise _wrong_fields(source, [f for f in fields if f not in names], names)
            columns = [name for name in names if name in fields or name == id_field]
            for batch in file.iter_batches(1024, columns=columns):
                yield from batch.to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise BadInput(f"cannot read {source}: {error}") from None
