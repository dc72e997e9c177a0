"""The explorer and the API's page. Every file that they load is served from here."""

import functools
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import PurePath
from typing import Any

from fastapi import APIRouter, Response

from .context import Call

router = APIRouter(include_in_schema=False)

_PIECE_BYTES = 1 << 15
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_OWN = resources.files("gramvec_service") / "web"
_SWAGGER = resources.files("fastapi_offline") / "static"

FILES = {
    "/": _OWN / "explorer.html",
    "/docs": _OWN / "docs.html",
    "/static/swagger-ui.css": _SWAGGER / "swagger-ui.css",
    "/static/swagger-ui-bundle.js": _SWAGGER / "swagger-ui-bundle.js",
    **{
        f"/static/{file.name}": file
        for file in _OWN.iterdir()
        if file.name.endswith((".css", ".js"))
    },
}


def in_pieces(content: bytes) -> list[bytes]:
    """A slow reader then holds up one piece, and not a copy of the whole."""
    starts = range(0, len(content), _PIECE_BYTES)
    return [content[start : start + _PIECE_BYTES] for start in starts]


def _declare(path: str, file: Traversable) -> None:
    class FileResponse(Response):
        media_type = _MEDIA_TYPES[PurePath(file.name).suffix]

    content = functools.cache(lambda: in_pieces(file.read_bytes()))

    @router.get(path, response_class=FileResponse, response_model=None)
    def page(call: Call) -> Any:
        return content()


for _path, _file in FILES.items():
    _declare(_path, _file)
