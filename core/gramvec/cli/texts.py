"""The texts of a file or folder that a flag names."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ..errors import BadInput
from ..files.output import check_output
from ..files.progress import Reporter
from ..files.read_options import ReadOptions
from ..options import split_options


def named_texts(
    flag: str, path: Path | None, options: dict[str, Any], outputs: Iterable[Path] = ()
) -> Iterator[str] | None:
    """Takes the reading options out of `options`. None if the flag was not given."""
    reading = split_options(options, ReadOptions)
    if path is None:
        if reading:
            raise BadInput(f"--{next(iter(reading))} needs {flag}")
        return None

    from ..files.folders import list_files  # the readers are slow to import
    from ..files.tables import read_records

    chosen = ReadOptions(**reading)
    paths = list_files([path], chosen, Reporter().note)
    for output in outputs:
        check_output(output, paths)
    return (text for batch in read_records(paths, chosen) for text in batch.texts)
