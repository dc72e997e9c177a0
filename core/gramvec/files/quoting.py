"""From the lines of a delimited table to its rows, where quote marks may or may not be syntax."""

import csv
from collections.abc import Iterator

from ..errors import BadInput
from .read_options import Quoting

MAX_VALUE = 1 << 30  # characters

Row = list[str]  # empty for a blank line


def split_line(line: str, delimiter: str) -> Row:
    """The values of one line. Quotes that do not enclose a whole value are text."""
    if '"' in line:
        try:
            return next(_csv_rows(iter([line]), delimiter))
        except csv.Error:
            pass
    return line.split(delimiter)


def _csv_rows(lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_VALUE)
    return csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=delimiter != "\t")


class RowReader:
    """Iterates over batches of rows. `first_line` is the number of the first line in its file."""

    def __init__(
        self,
        name: str,
        batches: Iterator[list[str]],
        first_line: int,
        delimiter: str,
        width: int,
        quoting: Quoting,
    ) -> None:
        self._name, self._batches, self._first_line = name, batches, first_line
        self._delimiter, self._width, self._quoting = delimiter, width, quoting
        self._lines: list[str] = []  # a batch, and any later ones that a quoted value ran into
        self._next = 0  # the place in `_lines` of the first line not yet read
        self._saw_stray_quote = self._saw_quoted_break = False

    def __iter__(self) -> Iterator[list[Row]]:
        while self._lines or self._read_on():
            if self._quoting == "none" or '"' not in "".join(self._lines):
                rows = [line.split(self._delimiter) if line else [] for line in self._lines]
                self._next = len(self._lines)
            elif self._quoting == "csv":
                rows = self._quoted_rows()
            else:
                end, rows = len(self._lines), []
                while self._next < end:
                    rows.append(self._tab_row())
            self._first_line += self._next
            self._lines, self._next = self._lines[self._next :], 0
            yield rows

    def _read_on(self) -> bool:
        """Add the next batch to `_lines`, if there is one."""
        batch = next(filter(None, self._batches), [])
        self._lines += batch
        return bool(batch)

    def _take_lines(self) -> Iterator[str]:
        while self._next < len(self._lines) or self._read_on():
            self._next += 1
            yield self._lines[self._next - 1] + "\n"

    def _quoted_rows(self) -> list[Row]:
        end, start, rows = len(self._lines), 0, []
        try:
            for row in _csv_rows(self._take_lines(), self._delimiter):
                rows.append(row)
                start = self._next
                if start >= end:
                    break
        except csv.Error as error:
            raise BadInput(
                f"{self._name}, line {self._first_line + start:,}: broken quotes ({error}). "
                "If quote marks are just text in this file, give --quoting none"
            ) from None
        return rows

    def _tab_row(self) -> Row:
        """Spreadsheets quote values in TSV, and other programs leave quote marks as they are.

        So try the next record both ways, and take the one that fits the header.
        """
        start = self._next
        line = self._lines[start]
        plain = line.split("\t") if line else []
        if line.startswith('"') or '\t"' in line:
            try:
                quoted = next(_csv_rows(self._take_lines(), "\t"))
            except csv.Error:
                self._saw_stray_quote = True
            else:
                if self._is_quoted(quoted, start):
                    self._saw_quoted_break |= self._next > start + 1
                    return quoted
        self._next = start + 1
        return plain

    def _is_quoted(self, row: Row, start: int) -> bool:
        """Whether the lines just taken, from `start`, are the one record `row`."""
        lines = list(filter(None, self._lines[start : self._next]))
        is_record = [line.count("\t") + 1 == self._width for line in lines]
        if len(lines) == 1:
            return not is_record[0] or (len(row) == self._width and not self._saw_stray_quote)
        if self._width == 1:  # any line is a record, so only the rest of the file can tell
            if self._saw_stray_quote:
                return False
        elif all(is_record):
            if not self._saw_quoted_break:
                return False
        elif not any("\t" in value for value in row) or (
            len(row) == self._width and not any(is_record[1:])
        ):
            return True
        first, last = self._first_line + start, self._first_line + self._next - 1
        raise BadInput(
            f"{self._name}, lines {first:,} to {last:,} may be one record with a quoted value, or "
            "several with quote marks in their text. Give --quoting csv or --quoting none"
        )
