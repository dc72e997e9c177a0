"""CSV, TSV and their like: a header that names the columns, then a row for each record."""

import itertools
import re
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

from ..errors import BadInput
from .fields import Columns, Wanted, matching_name, wrong_fields
from .input_file import InputFile
from .quoting import Row, RowReader, split_line
from .read_options import Quoting

DELIMITERS = ",\t;|"
HEADER_LINES = 20  # titles and notes may stand above the header
# The first cell of a row that has no text and is no record: a sum, or the end of a Markdown block
_FOOTER = re.compile(r"(?i) *(```|(grand |sub)?totals?|sum|summe|gesamt):? *")


class Header(NamedTuple):
    names: list[str]
    delimiter: str

    @classmethod
    def of(cls, line: str, usual: str = ",") -> "Header":
        """A line under the delimiter that gives it most columns."""
        delimiter = max(DELIMITERS, key=lambda d: (len(split_line(line, d)), d == usual))
        return cls([name.strip() for name in split_line(line, delimiter)], delimiter)

    def lacks(self, fields: Sequence[str]) -> list[str]:
        return [field for field in fields if matching_name(field, self.names) is None]


def read_columns(file: InputFile, wanted: Wanted, quoting: Quoting) -> Iterator[Columns]:
    batches = file.line_batches()
    lines: list[str] = []
    while len(lines) < HEADER_LINES and (batch := next(batches, None)):
        lines += batch
    if not any(map(str.strip, lines)):
        return
    place, header = _find_header(file, lines, wanted.required)
    positions = _positions(file, header, wanted)
    if quoting == "auto" and (header.delimiter != "\t" or lines[place].startswith('"')):
        quoting = "csv"  # only tab-separated files are commonly written without quoting
    below = itertools.chain([lines[place + 1 :]], batches)
    width = len(header.names)
    reader = RowReader(str(file), below, place + 2, header.delimiter, width, quoting)

    text_place, done = positions[wanted.required[0]], 0
    for rows in _one_column(reader) if width == 1 else reader:
        if set(map(len, rows)) != {width}:
            rows = _evened(file, rows, header, done)
        if wanted.id in positions and not all(map(itemgetter(positions[wanted.id]), rows)):
            rows = [row for row in rows if any(map(str.strip, row))]  # no id, so no record
        if not all(map(itemgetter(text_place), rows)):
            rows = [row for row in rows if row[text_place] or not _FOOTER.fullmatch(row[0])]
        done += len(rows)
        yield {field: [row[at].strip(" ") for row in rows] for field, at in positions.items()}


def _find_header(file: InputFile, lines: list[str], fields: Sequence[str]) -> tuple[int, Header]:
    """The first line that names every field, and its place."""
    usual = "," if file.suffix in (".csv", "") else "\t"
    headers = []
    for place, line in enumerate(lines[:HEADER_LINES]):
        header = Header.of(line, usual)
        if fields and not header.lacks(fields):
            return place, header
        headers.append(header)
    likeliest = max(headers, key=lambda h: (-len(h.lacks(fields)), sum(map(bool, h.names))))
    raise wrong_fields(file, likeliest.lacks(fields), filter(None, likeliest.names))


def _positions(file: InputFile, header: Header, wanted: Wanted) -> dict[str, int]:
    positions = {}
    for field in wanted.names:
        if (name := matching_name(field, header.names)) is not None:
            if header.names.count(name) > 1:
                raise BadInput(f"{file} has more than one column named {name!r}")
            positions[field] = header.names.index(name)
    return positions


def _one_column(reader: RowReader) -> Iterator[list[Row]]:
    """With one column, a blank line is an empty value, unless nothing follows it."""
    blanks = 0
    for rows in reader:
        trailing = sum(1 for _ in itertools.takewhile(lambda row: not row, reversed(rows)))
        if trailing < len(rows):
            yield [[""]] * blanks + [row or [""] for row in rows[: len(rows) - trailing]]
            blanks = 0
        blanks += trailing


def _evened(file: InputFile, rows: list[Row], header: Header, done: int) -> list[Row]:
    """Rows as wide as the header, less blank lines."""
    width, even = len(header.names), list[Row]()
    for row in rows:
        if any(map(str.strip, row[width:])):
            raise BadInput(
                f"{file}, record {done + len(even) + 1:,}: {len(row)} values under {width} column "
                f"names. Put values that hold {header.delimiter!r} in quotes"
            )
        if width == 1 or len(row) > 1 or any(map(str.strip, row)):
            even.append(row[:width] + [""] * (width - len(row)))
    return even
