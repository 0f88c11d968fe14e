"""Turn an async function into a command with an open workspace, `--json` and `--offline`."""

import asyncio
import inspect
import os
import sys
from collections.abc import Awaitable, Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Concatenate, NamedTuple

import typer

from gembawalk.cli import output
from gembawalk.core.session import Caller, Session
from gembawalk.core.sources import progress
from gembawalk.core.startup import open_session
from gembawalk.domain import wire
from gembawalk.domain.routing.leads import AGENT_VARIABLE
from gembawalk.domain.walk.outcome import Answer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Offline = Annotated[bool, typer.Option("--offline", help="Call no model.")]
ItemId = Annotated[str, typer.Argument(metavar="ID", help="An item's id.")]
PersonaId = Annotated[str, typer.Argument(metavar="PERSONA", help="A persona's id or alias.")]

_Confirm = Annotated[str | None, typer.Option(metavar="NONCE", help="The nonce from a first look.")]
_Approve = Annotated[
    list[str] | None,
    typer.Option(metavar="PERSONA", help="Approve a reviewing purview. Repeat it."),
]
_Override = Annotated[
    str | None, typer.Option(metavar="REASON", help="Go ahead despite the violations shown.")
]
_Consensus = Annotated[
    bool, typer.Option("--consensus", help="Ask two other managers to allow an exception.")
]
GATED = ("confirm", "approve", "override", "consensus")
"""A command whose change a gate can hold takes all four confirmation options."""


def in_agents_shell() -> bool:
    return bool(os.environ.get(AGENT_VARIABLE))


class Options(NamedTuple):
    """The options that came before the command's name."""

    folder: Path
    offline: bool
    read_only: bool
    as_json: bool


class Invocation:
    """One run of a command: its session, its shared options, its output and its exit code."""

    def __init__(self, session: Session, as_json: bool, answer: Answer) -> None:
        self.session, self.as_json, self.answer = session, as_json, answer
        self.exit_code = output.DONE
        self._remarked: set[str] = set()

    @property
    def can_ask(self) -> bool:
        return not self.as_json and sys.stdin.isatty() and sys.stdout.isatty()

    def show(self, data: object, lines: Iterable[str], empty: str = "") -> None:
        """Print `data` with `--json`. Otherwise print `lines`, or `empty` if there are none."""
        if self.as_json:
            output.show_json(wire.to_json(data))
        else:
            output.show(list(lines) or filter(None, [empty]))

    def show_table(self, data: object, rows: Iterable[Sequence[object]], empty: str = "") -> None:
        self.show(data, () if self.as_json else output.table(rows), empty)

    async def sync(self) -> None:
        """Catch up with the sources, and pass on anything that is wrong with them."""
        from gembawalk.core.sources import sources
        from gembawalk.core.sync import sync

        await sync.sync(self.session)
        self.remark(await sources.remarks(self.session))

    def remark(self, lines: Iterable[str]) -> None:
        """Say each line on standard error, once in a run."""
        for line in lines:
            if line not in self._remarked:
                self._remarked.add(line)
                output.say(line)


def group(app: typer.Typer, name: str, about: str | None = None) -> typer.Typer:
    """Add a group of commands. One with no `about` runs bare, and takes its callback's help."""
    commands = typer.Typer(help=about, no_args_is_help=True) if about else typer.Typer()
    app.add_typer(commands, name=name)
    return commands


Body = Callable[Concatenate[Invocation, ...], Awaitable[None]]


def command(
    register: Callable[[Callable[..., None]], object],
    confirmation: Sequence[str] = (),
    *,
    warn: bool = True,
) -> Callable[[Body], Body]:
    """`register` is `app.command(...)`, or `app.callback(...)` for a group that also runs bare.

    `confirmation` names the options, out of `GATED`, that fill `Invocation.answer`.
    """

    def decorate(body: Body) -> Body:
        def invoke(
            *,
            context: typer.Context,
            confirm: _Confirm = None,
            approve: _Approve = None,
            override: _Override = None,
            consensus: _Consensus = False,
            as_json: Json = False,
            offline: Offline = False,
            **arguments: Any,
        ) -> None:
            options: Options = context.obj
            answer = Answer(confirm, tuple(approve or ()), override, consensus)

            async def main() -> int:
                caller = Caller(
                    offline=offline or options.offline,
                    read_only=options.read_only,
                    is_agent=in_agents_shell(),
                )
                async with open_session(options.folder, caller) as session:
                    for line in [*session.config.warnings, *session.roster.broken] if warn else ():
                        output.say(f"warning: {line}")
                    progress.listen(session, output.progress)
                    cli = Invocation(session, as_json or options.as_json, answer)
                    await session.despite_a_damaged_index(lambda: body(cli, **arguments))
                    return cli.exit_code

            if context.invoked_subcommand is None:
                raise typer.Exit(output.guarded(lambda: asyncio.run(main())))

        # Typer reads the options from the signature: the body's own, and then the shared ones.
        parameters = list(inspect.signature(body).parameters.values())[1:]
        shared = inspect.signature(invoke).parameters
        parameters += [shared[name] for name in (*confirmation, "context", "as_json", "offline")]
        invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        invoke.__annotations__ = {each.name: each.annotation for each in parameters}
        invoke.__doc__ = body.__doc__
        register(invoke)
        return body

    return decorate
