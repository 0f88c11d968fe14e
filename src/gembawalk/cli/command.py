"""Turn an async function into a command with an open workspace, `--json` and `--offline`."""

import asyncio
import inspect
import sys
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, Concatenate, NamedTuple

import typer

from gembawalk.cli import output
from gembawalk.core.session import Caller, Session
from gembawalk.core.startup import open_session

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]
Offline = Annotated[bool, typer.Option("--offline", help="Call no model.")]
ItemId = Annotated[str, typer.Argument(metavar="ID", help="An item's id.")]
PersonaId = Annotated[str, typer.Argument(metavar="PERSONA", help="A persona's id or alias.")]


class Options(NamedTuple):
    """What came before the command's name."""

    folder: Path
    offline: bool
    read_only: bool
    as_json: bool


class Run:
    """One command being run."""

    def __init__(self, session: Session, as_json: bool) -> None:
        self.session, self.as_json, self.code = session, as_json, output.DONE

    @property
    def can_ask(self) -> bool:
        return not self.as_json and sys.stdin.isatty() and sys.stdout.isatty()

    def show(self, data: object, lines: Iterable[str], empty: str = "") -> None:
        if self.as_json:
            output.show_json(data)
        else:
            output.show(list(lines) or filter(None, [empty]))

    async def sync(self) -> None:
        """Catch up with the sources, and pass on anything that is wrong with them."""
        from gembawalk.core.backlog import sources
        from gembawalk.core.sync import sync

        await sync.sync(self.session)
        for line in await sources.trouble(self.session):
            output.say(f"warning: {line}")


Body = Callable[Concatenate[Run, ...], Awaitable[None]]


def command(
    register: Callable[[Callable[..., None]], object], *, warn: bool = True
) -> Callable[[Body], Body]:
    """`register` is `app.command(...)`, or `app.callback(...)` for a group that also runs bare."""

    def decorate(body: Body) -> Body:
        def invoke(context: typer.Context, as_json: bool, offline: bool, **arguments: Any) -> None:
            options: Options = context.obj

            async def main() -> int:
                caller = Caller(offline=offline or options.offline, read_only=options.read_only)
                async with open_session(options.folder, caller) as session:
                    for line in [*session.config.warnings, *session.roster.broken] if warn else ():
                        output.say(f"warning: {line}")
                    run = Run(session, as_json or options.as_json)
                    await body(run, **arguments)
                    return run.code

            if context.invoked_subcommand is None:
                raise typer.Exit(output.guarded(lambda: asyncio.run(main())))

        def extra(name: str, annotation: object, default: object) -> inspect.Parameter:
            kind = inspect.Parameter.KEYWORD_ONLY
            return inspect.Parameter(name, kind, annotation=annotation, default=default)

        parameters = [
            *list(inspect.signature(body).parameters.values())[1:],
            extra("context", typer.Context, inspect.Parameter.empty),
            extra("as_json", Json, False),
            extra("offline", Offline, False),
        ]
        invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        invoke.__annotations__ = {each.name: each.annotation for each in parameters}
        invoke.__doc__ = body.__doc__
        register(invoke)
        return body

    return decorate
