"""A worker's app: the declared routes, with the gateway in front of them."""

import functools
from importlib import metadata
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from . import schema
from .api import openai, routes
from .api.replies import ErrorReply
from .gateway.pipeline import Gateway
from .gateway.routing import Router
from .live_model import LiveModel
from .metrics import Metrics, Scoreboard
from .settings import Settings
from .snapshots import Snapshots


def create_app(
    settings: Settings, snapshots: Snapshots, scoreboard: Scoreboard, row: int
) -> ASGIApp:
    api = _declare(settings)
    router = Router(api)
    metrics = Metrics(scoreboard, row, router.paths)
    live = LiveModel(snapshots, metrics, settings.watch)
    app: ASGIApp = Gateway(api, router, live, metrics, settings)
    if origins := settings.cors_origins.replace(",", " ").split():
        exposed = ["X-Gramvec-Model", "Retry-After"]
        app = CORSMiddleware(app, origins, ["GET", "POST"], ["*"], expose_headers=exposed)
    return app


def _declare(settings: Settings) -> FastAPI:
    api = FastAPI(
        title="gramvec",
        version=metadata.version("gramvec"),
        summary="Subword embeddings: a vector and neighbours for any word.",
        redoc_url=None,
        root_path=settings.root_path,
    )
    errors: dict[int | str, dict[str, Any]] = {
        "4XX": {"model": ErrorReply, "description": "The caller's mistake."},
        503: {"model": ErrorReply, "description": "Overloaded: see Retry-After."},
    }
    for module in (routes, openai):
        api.include_router(module.router, responses=errors)
    completed = functools.partial(schema.complete, api.openapi, settings)
    api.openapi = functools.cache(completed)  # type: ignore[method-assign]
    return api
