"""Which setting limits which field, in every request that has it."""

from typing import Any

import numpy as np
import pydantic

from .errors import Refusal
from .settings import Settings

_WORDS = ("word", "a", "b", "prefix", "words", "positive", "negative", "among", "exclude", "leave")
_TEXTS = ("text", "texts", "input", "examples")
LIMITS = dict.fromkeys(_WORDS, "max_word") | dict.fromkeys(_TEXTS, "max_text")
LIMITS["k"] = "max_k"
_MOST_LISTS = 4  # in one query: positive, negative, among and exclude
_OTHER_VALUES = 10_000  # a vector's numbers, and the fields
_BEFORE_A_VALUE = b",[{"


def check_json(raw: bytes, settings: Settings, advice: str = "") -> None:
    """Refuse more values than any query can have, before each becomes an object in memory."""
    most = _MOST_LISTS * settings.max_batch + _OTHER_VALUES
    if len(raw) <= most or sum(map(raw.count, _BEFORE_A_VALUE)) <= most:
        return
    unescaped = np.frombuffer(raw.replace(b"\\\\", b"").replace(b'\\"', b""), np.uint8)
    in_string = np.logical_xor.accumulate(unescaped == ord('"'))
    values = sum(np.count_nonzero((unescaped == mark) & ~in_string) for mark in _BEFORE_A_VALUE)
    if values > most:
        limit = settings.max_batch
        message = f"the body has too many values: a list may have {limit:,} (--max-batch){advice}"
        raise Refusal("invalid_request", message, limit=limit)


def check(query: pydantic.BaseModel, settings: Settings) -> None:
    for name in query.model_fields_set:
        if name in LIMITS and (value := getattr(query, name)):
            if type(value) is list:
                within(f"the number of items in {name}", len(value), settings, "max_batch")
                value = max(value, key=len)
            size = value if type(value) is int else len(value)
            if size > getattr(settings, LIMITS[name]):
                within(
                    name if name == "k" else f"the length of {name}", size, settings, LIMITS[name]
                )


def within(what: str, size: int, settings: Settings, setting: str) -> None:
    if size > (limit := getattr(settings, setting)):
        message = f"{what} is over the limit of {limit:,} (--{setting.replace('_', '-')})"
        raise Refusal(
            "too_large" if setting == "max_body" else "invalid_request", message, limit=limit
        )


def state(name: str, schema: dict[str, Any], settings: Settings) -> None:
    """Write a field's limits into its JSON schema, where it has no lower ones of its own."""
    if name not in LIMITS:
        return
    limit = getattr(settings, LIMITS[name])
    for option in schema.get("anyOf", [schema]):
        if option.get("type") == "array":
            _lower(option, "maxItems", settings.max_batch)
            state(name, option["items"], settings)
        elif option.get("type") == "string":
            _lower(option, "maxLength", limit)
        elif option.get("type") == "integer":
            _lower(option, "maximum", limit)
            _lower(option, "default", limit)


def _lower(schema: dict[str, Any], keyword: str, limit: int) -> None:
    schema[keyword] = min(schema.get(keyword, limit), limit)
