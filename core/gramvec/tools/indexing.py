"""Adding the user's items to a copy of a model."""

import dataclasses
import itertools
import os
import reprlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..errors import BadInput
from ..files.fields import value_at
from ..files.folders import list_files
from ..files.output import PathLike, check_output, replacing
from ..files.progress import Reporter
from ..files.read_options import ReadOptions
from ..files.tables import USUAL_ID, Records, field_text, read_records
from ..query.composer import Composer
from ..query.model import Model, load
from ..store import container
from ..store.schema import flatten
from ..writing.catalogue import build_catalogue
from ..writing.item_index import build_items

USUAL_TEXT = "text"
BATCH = 4096
_ABSENT = object()


def index(
    items: PathLike | Iterable[Any],
    output: PathLike,
    *,
    model: Model | PathLike | None = None,
    field: str | Sequence[str] = (),
    id_field: str | None = None,
    keep: str | Sequence[str] = (),
    **reading: Any,
) -> Model:
    """Write a copy of a model, or of the starter, with these items in place of any that it has.

    `items` is the path of a file or a folder, or an iterable of texts, of (id, text) pairs or of
    dicts. Of a record, `field` names the text, `id_field` the id, and `keep` the fields to return
    and to filter by. An item without an id has its number, counted from 1. The other keywords are
    the fields of `ReadOptions`.
    """
    source = model if isinstance(model, Model) else load(model)
    options = ReadOptions(field=field, **reading)  # type: ignore[arg-type]
    keep = [keep] if isinstance(keep, str) else list(dict.fromkeys(keep))
    if isinstance(items, str | os.PathLike):
        paths = list_files([Path(items)], options, Reporter().note)
        batches = read_records(paths, options, id_field, keep)
    else:
        paths, batches = [], _given_records(items, options.field, id_field, keep)
    target = check_output(output, [source.path, *paths])
    source.verify()
    built = build_items(build_catalogue(batches, keep), Composer(source.tables, source.metadata))
    arrays = {
        name: array
        for name, array in source.file.arrays.items()
        if not (name.startswith("items.") or name.endswith(".gap"))
    }
    with replacing(target) as file:
        container.write(file, arrays | flatten(built, "items"), dataclasses.asdict(source.metadata))
    return load(target)


def _given_records(
    items: Iterable[Any], fields: Sequence[str], id_field: str | None, keep: Sequence[str]
) -> Iterator[Records]:
    if hasattr(items, "columns"):  # iterating over a data frame gives only the names of its columns
        raise BadInput("give a data frame's rows as dicts, as with frame.to_dict('records')")
    if isinstance(items, bytes) or not isinstance(items, Iterable):
        raise BadInput(f"items must be a path or an iterable, not {reprlib.repr(items)}")
    numbered = enumerate(items.items() if isinstance(items, Mapping) else items, 1)
    had_ids = None
    while batch := list(itertools.islice(numbered, BATCH)):
        records = Records([], [], {name: [] for name in keep})
        ids = []
        for number, item in batch:
            item_id, text = _id_and_text(item, number, fields, id_field, keep)
            if had_ids not in (None, item_id is not _ABSENT):
                raise BadInput(f"item {number:,}: some items have an id, and others do not")
            had_ids = item_id is not _ABSENT
            ids.append(item_id if had_ids else number)
            records.texts.append(text)
            for name in keep:
                records.kept[name].append(value_at(dict(item), name))
        yield records._replace(ids=ids)


def _id_and_text(
    item: Any, number: int, fields: Sequence[str], id_field: str | None, keep: Sequence[str]
) -> tuple[Any, Any]:
    if not isinstance(item, Mapping):
        if fields or id_field or keep:
            raise BadInput(f"item {number:,} is not a dict, so it has no fields to choose from")
        if isinstance(item, tuple | list) and len(item) == 2:
            return item[0], item[1]
        return _ABSENT, item
    record, fields = dict(item), fields or [USUAL_TEXT]
    needed = [*fields, *filter(None, [id_field]), *(keep if number == 1 else ())]
    for name in needed:
        if value_at(record, name, _ABSENT) is _ABSENT:
            names = reprlib.repr(list(record))
            raise BadInput(f"item {number:,} has no field {name!r}: it has {names}")
    source: Any = f"item {number:,}"
    text = "\n".join(field_text(source, name, value_at(record, name)) for name in fields)
    return value_at(record, id_field or USUAL_ID, _ABSENT), text
