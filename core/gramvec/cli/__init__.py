"""The `gramvec` command. Other packages add theirs through the entry points `gramvec.commands`."""

import gc
import signal
import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any

import click

from ..errors import GramvecError
from . import align, correct, evaluate, files, queries, search


class _Root(click.Group):
    @cached_property
    def _plugins(self) -> dict[str, Callable[[], click.Command]]:
        from importlib.metadata import entry_points

        return {entry.name: entry.load for entry in entry_points(group="gramvec.commands")}

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*sorted(self._plugins, reverse=True), *self.commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.commands or cmd_name not in self._plugins:
            return self.commands.get(cmd_name)
        return self._plugins[cmd_name]()

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except GramvecError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f": {error.filename}" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{place}") from None
        except MemoryError:
            raise click.ClickException("out of memory") from None
        except KeyboardInterrupt:
            click.echo("Interrupted", err=True)
            ctx.exit(128 + signal.SIGINT)


@click.group(
    cls=_Root,
    commands=[
        *queries.COMMANDS,
        correct.correct,
        *search.COMMANDS,
        evaluate.eval_,
        *files.COMMANDS,
        align.align,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="gramvec")
def root() -> None:
    """Subword embeddings: train a model, query it, serve it."""


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that cleanup runs
    # Numba is a great many objects that live to the end, and each collection would walk them all.
    gc.set_threshold(100_000)
    try:
        root(prog_name="gramvec")
    finally:
        gc.freeze()
