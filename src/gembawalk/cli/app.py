"""The command line's entry: the options that come first, and where each command lives."""

import io
import sys
from importlib import import_module
from itertools import compress, pairwise
from pathlib import Path
from typing import Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import Json, Offline, Options

# Building every command takes longer than running most, so only the one that is named is loaded.
MODULES = {
    "workspace": ("demo", "log", "doctor", "backup"),
    "work": ("items", "agenda", "item", "escalate", "escalations", "answer", "withdraw"),
    "finished": ("finished", "briefing"),
    "actions": ("actions",),
    "walks": ("walk",),
    "perspectives": ("perspectives", "mute", "unmute", "cap", "models"),
    "talk": ("consult", "say", "rate"),
    "personas": ("persona",),
    "rules": ("rule",),
    "install": ("install",),
    "serve": ("serve", "mcp"),
    "gates": ("phase", "mode", "purviews", "review", "gate", "share", "trust"),
    "secrets": ("secrets",),
}
_FLAGS = ("--offline", "--read-only", "--json")


def walk_or_agenda(options: Options) -> int:
    if sys.stdin.isatty() and sys.stdout.isatty():
        from gembawalk.cli.launch import open_walk

        return open_walk(options.folder, offline=options.offline, read_only=options.read_only)
    output.say("The walk needs a terminal (over SSH, use ssh -t). This is its agenda:")
    given = [options.offline, options.read_only, options.as_json]
    words = ["-C", str(options.folder), *compress(_FLAGS, given), "agenda"]
    return int(build(words)(words, prog_name="gembawalk", standalone_mode=False))


def _main(
    context: typer.Context,
    folder: Annotated[Path, typer.Option("-C", metavar="DIR", help="Run as if there.")] = Path(),
    offline: Offline = False,
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Look, and change nothing.")
    ] = False,
    as_json: Json = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A Gemba walk in the terminal. With no command, it opens the walk on this workspace.

    Exit codes: 0 done, 1 error, 2 usage, 3 held by a gate, 4 needs confirmation.
    """
    context.obj = Options(folder, offline, read_only, as_json)
    if version:
        print(f"gembawalk {import_module('importlib.metadata').version('gembawalk')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        raise typer.Exit(walk_or_agenda(context.obj))


def _command_name(words: list[str]) -> str:
    for before, word in pairwise(["", *words]):
        if before != "-C" and not word.startswith("-C") and word not in _FLAGS:
            return word
    return ""


def build(words: list[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback(invoke_without_command=True)(_main)
    name = _command_name(words)
    for module in [module for module, names in MODULES.items() if name in names] or MODULES:
        app.add_typer(import_module(f"gembawalk.cli.commands.{module}").app)
    return app


def run(words: list[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    build(words)(words, prog_name="gembawalk")
