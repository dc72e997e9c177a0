"""A worker's app: the declared routes, with the gateway in front of them."""

import functools
from importlib import metadata
from typing import Any

from fastapi import FastAPI

from . import schema
from .api import correcting, items, openai, pages, routes, serializing, status
from .api.context import Call
from .api.replies import ErrorReply
from .gateway.pipeline import Gateway
from .gateway.routing import Router
from .live_model import LiveModel
from .metrics import Metrics, Scoreboard
from .settings import Settings
from .snapshots import Snapshots


def create_app(
    settings: Settings, snapshots: dict[str, Snapshots], scoreboard: Scoreboard, row: int
) -> Gateway:
    router, models = Router(_declare(settings)), {}
    for name, copies in snapshots.items():
        metrics = Metrics(scoreboard, row, name, router.paths)
        models[name] = LiveModel(name, copies, metrics, settings)
    return Gateway(router, models, settings)


def _declare(settings: Settings) -> FastAPI:
    api = FastAPI(
        title="gramvec",
        version=metadata.version("gramvec"),
        summary="Subword embeddings: a vector and neighbours for any word.",
        openapi_url=None,
        servers=[{"url": settings.root_path}] if settings.root_path else None,
    )
    errors: dict[int | str, dict[str, Any]] = {
        "4XX": {"model": ErrorReply, "description": "The caller's mistake."},
        503: {"model": ErrorReply, "description": "Overloaded: see Retry-After."},
    }
    for module in (routes, correcting, items, openai, status):
        api.include_router(module.router, responses=errors)
    api.include_router(pages.router)

    @functools.cache
    def described() -> list[bytes]:
        return pages.in_pieces(serializing.dumps(schema.complete(api.openapi(), settings)))

    @api.get("/openapi.json", include_in_schema=False, response_model=None)
    def openapi(call: Call) -> Any:
        return described()

    return api
