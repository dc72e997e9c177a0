"""Parquet, through the optional pyarrow."""

import re
from collections.abc import Iterator
from typing import Any

from ..errors import BadInput
from .fields import Columns, Wanted, matching_name, value_at, wrong_fields
from .input_file import InputFile

BATCH_ROWS = 2048

_CONTROL = re.compile(r"[\0-\x08\x0e-\x1f]")
_LIST_LEVEL = re.compile(r"\.list\.(element|item)\b")  # in the path of a column inside a list


def read_columns(file: InputFile, wanted: Wanted) -> Iterator[Columns]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise BadInput(f"reading {file} needs the parquet extra: pip install pyarrow") from None
    try:
        with pyarrow.parquet.ParquetFile(file.path) as table:
            yield from _columns(file, table, wanted)
    except (pyarrow.ArrowException, OSError) as error:
        raise BadInput(f"cannot read {file}: {error}") from None


def _columns(file: InputFile, table: Any, wanted: Wanted) -> Iterator[Columns]:
    outer = table.schema_arrow.names
    leaves = [_LIST_LEVEL.sub("", column.path) for column in table.schema]
    paths = {
        field: path for field in wanted.names if (path := matching_name(field, outer + leaves))
    }
    missing = [field for field in wanted.required if field not in paths]
    if missing or not wanted.required:
        raise wrong_fields(file, missing, leaves)

    def batches(paths: list[str]) -> Iterator[Columns]:
        roots = {path: path if path in outer else path.partition(".")[0] for path in paths}
        for batch in table.iter_batches(BATCH_ROWS, columns=sorted(set(roots.values()))):
            yield {
                path: _values(batch[root], path[len(root) + 1 :]) for path, root in roots.items()
            }

    is_text: dict[str, bool] = {}  # of each binary column, so that all its values get one form
    for columns in batches(list(paths.values())):
        for path, values in columns.items():
            if bytes not in set(map(type, values)):
                continue
            if path not in is_text:
                is_text[path] = all(_is_text(batch[path]) for batch in batches([path]))
            if is_text[path]:
                columns[path] = [None if value is None else value.decode() for value in values]
            elif path == paths.get(wanted.id or ""):
                columns[path] = [None if value is None else value.hex() for value in values]
        yield {field: columns[path] for field, path in paths.items()}


def _values(column: Any, inner: str) -> list[Any]:
    values: list[Any] = column.to_pylist()
    return [value_at(value, inner) for value in values] if inner else values


def _is_text(values: list[bytes | None]) -> bool:
    try:
        return not _CONTROL.search(b" ".join(filter(None, values)).decode())
    except UnicodeDecodeError:
        return False
