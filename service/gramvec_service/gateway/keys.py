"""Who may ask."""

import hmac

from ..api.pages import FILES
from ..errors import Refusal

OPEN_PATHS = {"/health", "/openapi.json", *FILES}  # they say nothing of the model's words


def authorise(header: bytes, keys: list[bytes]) -> None:
    """Refuse an Authorization header that holds none of the keys."""
    scheme, _, given = header.partition(b" ")
    matches = sum(hmac.compare_digest(given.strip(), key) for key in keys)
    if not matches or scheme.lower() != b"bearer":
        raise Refusal("unauthorized", "send a valid key as: Authorization: Bearer KEY")
