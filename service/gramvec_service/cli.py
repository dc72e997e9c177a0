"""`gramvec serve`"""

from pathlib import Path
from typing import Any

import click

from gramvec.cli.flags import flags, model_flag

from .settings import Settings


@click.command()
@model_flag
@flags(Settings, environment=True)
def serve(model: Path | None, **settings: Any) -> None:
    """Run the REST service. Each flag is also a variable: --max-k is GRAMVEC_MAX_K."""
    from . import server

    server.serve(model, Settings(**settings))
