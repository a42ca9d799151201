"""The `folioflow` command, and the one place where errors become messages and exit codes."""

import os
import signal
import sys
import threading
from typing import Annotated

import typer

from folioflow.cli import operate
from folioflow.cli.cache import cache
from folioflow.cli.console import say
from folioflow.cli.convert import convert
from folioflow.cli.doctor.command import doctor
from folioflow.cli.index import changes, compact
from folioflow.cli.inspect import inspect
from folioflow.cli.models import models
from folioflow.cli.parse import parse
from folioflow.cli.serve import serve
from folioflow.cli.status import status
from folioflow.cli.view import view
from folioflow.cli.vision import vision
from folioflow.core.errors import UsageError, describe

_INTERRUPTED, _TERMINATED = 130, 143
_terminated = threading.Event()

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(parse)
app.command()(convert)
app.command()(inspect)
app.command()(view)
app.command()(changes)
app.command()(compact)
app.command()(serve)
app.command()(vision)
app.command()(doctor)
app.add_typer(models, name="models")
for command in (operate.up, operate.server, operate.deploy, operate.worker, operate.notifications, status):
    app.command()(command)
app.add_typer(cache, name="cache")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("folioflow"))
        raise typer.Exit


@app.callback()
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Parse documents into Markdown, JSON and Parquet for RAG."""
    from folioflow.cli.environment import unknown_variables

    for warning in unknown_variables():
        say(f"warning: {warning}")
    if context.invoked_subcommand == "parse":
        signal.signal(signal.SIGTERM, _interrupt)


def _interrupt(*_: object) -> None:
    """Make SIGTERM stop a run as Ctrl-C does."""
    _terminated.set()
    raise KeyboardInterrupt


def main() -> None:
    try:
        app()
    except SystemExit as ending:
        if ending.code != _INTERRUPTED:
            raise
        say("interrupted")
        sys.exit(_TERMINATED if _terminated.is_set() else _INTERRUPTED)
    except Exception as error:
        if os.environ.get("FOLIOFLOW_TRACEBACK"):
            raise
        say(f"error: {describe(error)}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
