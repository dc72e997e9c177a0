"""What every route is given besides its query."""

from typing import Annotated, NamedTuple

from fastapi import Depends

from gramvec import Model

from ..metrics import Metrics
from ..settings import Settings


class Context(NamedTuple):
    """It is replaced whole when its model is, so no request mixes two."""

    model: Model
    fingerprint: bytes  # the model's, as its header has it
    name: str
    names: tuple[str, ...]  # of all the service's models, the default first
    metrics: Metrics
    settings: Settings


def given_by_gateway() -> None:
    """Never called. As a dependency, it keeps the context out of the schema."""


Call = Annotated[Context, Depends(given_by_gateway)]
