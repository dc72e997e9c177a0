"""Flags that several commands share, and flags made from declared options."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click
import orjson

from ..options import options_of
from ..store.metadata import Oov

F = TypeVar("F", bound=Callable[..., Any])

model_flag = click.option(
    "-m",
    "--model",
    envvar="GRAMVEC_MODEL",
    show_envvar=True,
    type=Path,
    metavar="MODEL",
    help="Default: the starter model.",
)
output_flag = click.option(
    "-o", "--output", required=True, type=Path, metavar="FILE", help="The file to write."
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
oov_flag = click.option(
    "--oov",
    type=click.Choice(get_args(Oov)),
    help="How to build unseen words. Default: the model's.",
)
example_flag = click.option(
    "--example",
    "examples",
    multiple=True,
    metavar="TEXT",
    help="A sentence that uses the word. May be repeated.",
)
id_field_flag = click.option(
    "--id-field", help='Default: "id" if there is one, or else the number of the text.'
)
encoding_flag = click.option("--encoding", default="utf-8", show_default=True, help="Of the input.")


def flags(group: Any, environment: bool = False, **parsers: Any) -> Callable[[F], F]:
    """A flag for each option of a group; with `environment`, a GRAMVEC_* variable too."""

    def decorate(command: F) -> F:
        for option in reversed(options_of(group)):
            name, kind = option.name.replace("_", "-"), option.kind
            parser = (
                click.Choice(option.choices) if option.choices else {tuple: str}.get(kind, kind)
            )
            command = click.option(
                f"--{name}/--no-{name}" if option.default is True else f"--{name}",
                type=parsers.get(option.name, parser),
                is_flag=kind is bool,
                multiple=kind is tuple,
                default=option.default,
                show_default=bool(option.default),
                envvar=f"GRAMVEC_{option.name.upper()}" if environment else None,
                help=option.help + " May be repeated." * (kind is tuple),
            )(command)
        return command

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Those that the user set."""
    source = click.get_current_context().get_parameter_source
    default = click.core.ParameterSource.DEFAULT
    return {name: value for name, value in options.items() if source(name) != default}


def print_json(value: Any) -> None:
    click.echo(orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY))


def print_facts(facts: dict[str, Any], as_json: bool = False, indent: str = "") -> None:
    if as_json:
        print_json(facts)
        return
    for name, value in facts.items():
        if isinstance(value, dict):
            click.echo(f"{indent}{name}")
            print_facts(value, indent=indent + "  ")
        else:
            click.echo(f"{indent + name:28} {value}")
