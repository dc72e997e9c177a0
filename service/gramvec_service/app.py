"""The FastAPI app, with its schema and the gateway in front of its routes."""

import functools
from importlib import metadata
from typing import Any

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.routing import APIRoute
from starlette.types import ASGIApp

from . import limits, openai, routes
from .gateway import OPEN, Gateway
from .replies import ErrorReply
from .settings import Deployment, Settings

_ROUTES = [
    r for module in (routes, openai) for r in module.router.routes if isinstance(r, APIRoute)
]
_ERROR = {"schema": {"$ref": "#/components/schemas/ErrorReply"}}
_UNPARSED = {
    "description": "Broken JSON. In plain text: broken HTTP, or a URL of over 64 kB.",
    "content": {"application/json": _ERROR, "text/plain": {}},
}
_FINGERPRINT = {"description": "The model's fingerprint.", "schema": {"type": "string"}}


def create_app(deployment: Deployment) -> ASGIApp:
    settings = deployment.settings
    api = FastAPI(
        title="gramvec",
        version=metadata.version("gramvec"),
        summary="Subword embeddings: a vector and neighbours for any word.",
        redoc_url=None,
    )
    errors: dict[int | str, dict[str, Any]] = {
        "4XX": {"model": ErrorReply, "description": "The caller's mistake."},
        503: {"model": ErrorReply, "description": "Overloaded: see Retry-After."},
    }
    for module in (routes, openai):
        api.include_router(module.router, responses=errors)
    api.openapi = functools.cache(functools.partial(_schema, api.openapi, settings))  # type: ignore[method-assign]

    app: ASGIApp = Gateway(api, _ROUTES, deployment)
    if origins := settings.cors_origins.replace(",", " ").split():
        exposed = ["X-Gramvec-Model", "Retry-After"]
        app = CORSMiddleware(app, origins, ["GET", "POST"], ["*"], expose_headers=exposed)
    return app


def _schema(declared: Any, settings: Settings) -> dict[str, Any]:
    """FastAPI's schema, with what the gateway adds: limits, keys and the model's header."""
    schema: dict[str, Any] = declared()
    for name, component in schema["components"]["schemas"].items():
        for field, about in component["properties"].items() if name.endswith("Query") else ():
            limits.state(field, about, settings)
    if settings.keys:
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    pin = _FINGERPRINT | {"name": "X-Gramvec-Model", "in": "header"}
    pin["description"] = "A fingerprint: get 412 if another model is live."
    for path, operations in schema["paths"].items():
        for operation in operations.values():
            for parameter in operation.setdefault("parameters", []):
                limits.state(parameter["name"], parameter["schema"], settings)
            operation["parameters"].append(pin)
            for status, response in operation["responses"].items():
                if status != "200":  # FastAPI gives errors the type of the route's own reply
                    response["content"] = {"application/json": _ERROR}
                response["headers"] = {"X-Gramvec-Model": _FINGERPRINT}
            operation["responses"]["400"] = _UNPARSED
            if settings.keys and path not in OPEN:
                operation["security"] = [{"key": []}]
    return schema
