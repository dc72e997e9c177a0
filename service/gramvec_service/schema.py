"""The OpenAPI schema."""

from typing import Any

from . import limits
from .gateway.keys import OPEN_PATHS
from .settings import Settings

_ERROR = {"schema": {"$ref": "#/components/schemas/ErrorReply"}}
_UNPARSED = {
    "description": "Broken JSON. In plain text: broken HTTP, or too long a URL or headers.",
    "content": {"application/json": _ERROR, "text/plain": {}},
}
_FINGERPRINT = {"description": "The model's fingerprint.", "schema": {"type": "string"}}


def complete(schema: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """FastAPI's schema, with what the gateway adds: limits, keys and the model's header."""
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
                if examples := parameter["schema"].get("examples"):
                    parameter["example"] = examples[0]  # where Swagger UI looks for it
            operation["parameters"].append(pin)
            for status, response in operation["responses"].items():
                if status != "200":  # FastAPI gives errors the type of the route's own reply
                    response["content"] = {"application/json": _ERROR}
                response["headers"] = {"X-Gramvec-Model": _FINGERPRINT}
            operation["responses"]["400"] = _UNPARSED
            if settings.keys and path not in OPEN_PATHS:
                operation["security"] = [{"key": []}]
    return schema
