"""`gramvec serve`"""

import os
from typing import Any

import click
from click.core import ParameterSource

from gramvec import BadInput
from gramvec.cli.flags import flags

from .settings import Settings


class _Unsplit(click.types.StringParamType):
    def split_envvar_value(self, rv: str) -> list[str]:
        """click would cut the variable at each space, which a path may hold."""
        return [rv]


@click.command()
@click.option(
    "-m",
    "--model",
    "models",
    envvar="GRAMVEC_MODEL",
    show_envvar=True,
    multiple=True,
    type=_Unsplit(),
    metavar="[NAME=]PATH",
    help="Default: the starter model. Repeat it for several, or put commas between them in the "
    "variable. The first answers requests that name none.",
)
@flags(Settings, environment=True)
def serve(models: tuple[str, ...], **settings: Any) -> None:
    """Run the REST service. Each flag is also a variable: --max-k is GRAMVEC_MAX_K."""
    from . import supervisor
    from .model_names import model_paths

    _refuse_empty(click.get_current_context())
    supervisor.serve(model_paths(models), Settings(**settings))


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
