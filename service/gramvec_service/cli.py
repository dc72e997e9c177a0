"""`gramvec serve`"""

import os
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from gramvec import BadInput
from gramvec.cli.flags import flags, model_flag

from .settings import Settings


@click.command()
@model_flag
@flags(Settings, environment=True)
def serve(model: Path | None, **settings: Any) -> None:
    """Run the REST service. Each flag is also a variable: --max-k is GRAMVEC_MAX_K."""
    from . import supervisor

    _refuse_empty(click.get_current_context())
    supervisor.serve(model, Settings(**settings))


def _refuse_empty(context: click.Context) -> None:
    """click takes an empty variable for an unset one, but it is usually a value that got lost."""
    for flag in context.command.params:
        on_command_line = (
            context.get_parameter_source(str(flag.name)) is ParameterSource.COMMANDLINE
        )
        if not on_command_line and os.environ.get(str(flag.envvar)) == "":
            raise BadInput(f"{flag.envvar} is set but empty: give it a value, or unset it")
        if on_command_line and flag.name == "api_key" and not context.params["api_key"]:
            raise BadInput("--api-key is empty: give it a key, or leave it out")
