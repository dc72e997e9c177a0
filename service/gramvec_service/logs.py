"""Log lines, as text or JSON. What users send only ever appears quoted."""

import datetime
import json
import logging
from typing import Any

from .settings import Settings


class Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.datetime.fromtimestamp(record.created, datetime.UTC)
        time, message = moment.isoformat(timespec="milliseconds"), super().format(record)
        facts = getattr(record, "facts", {})
        if self._as_json:
            about = {"time": time, "level": record.levelname.lower(), "pid": record.process}
            return json.dumps(about | {"message": message} | facts)
        pairs = (f"{name}={json.dumps(value)}" for name, value in facts.items())
        return " ".join([time, record.levelname, f"[{record.process}]", message, *pairs])


def request(method: str, route: str, status: int, seconds: float, asked: bytes | None) -> None:
    facts = {"route": route, "status": status, "ms": round(1000 * seconds, 2)}
    if asked is not None:
        facts["query"] = asked[:1000].decode(errors="replace")
    logging.getLogger("gramvec").info(method, extra={"facts": facts})


def config(settings: Settings) -> dict[str, Any]:
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"lines": {"()": Formatter, "as_json": settings.log_format == "json"}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {"gramvec": {"level": "INFO"}, "uvicorn.error": {"level": "INFO"}},
    }
