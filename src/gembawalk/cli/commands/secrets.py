"""Commands about the secrets that commits have added."""

from typing import Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import Invocation, command, group
from gembawalk.domain.work.secrets import How

app = typer.Typer()
secrets = group(app, "secrets")
_Ids = Annotated[list[str], typer.Argument(metavar="SECRET...", help="Ids such as s-1a2b3c4d.")]


@command(
    secrets.callback(invoke_without_command=True, help="List committed secrets, or settle one.")
)
async def list_secrets(
    cli: Invocation,
    item: Annotated[
        str | None, typer.Option(metavar="ID", help="This item's, not all since the last release.")
    ] = None,
) -> None:
    from gembawalk.core.changes.secrets import listed

    await cli.sync()
    scan = await listed(cli.session, item)
    if scan.incomplete_reason:
        output.say(f"warning: there may be more: {scan.incomplete_reason}")
    cli.show(scan, [each.in_full for each in scan.secrets], "No secret waits to be rotated.")


async def _rule(cli: Invocation, ids: list[str], how: How, reason: str) -> None:
    from gembawalk.core.changes.secrets import rule_on

    await cli.sync()
    rulings = await rule_on(cli.session, ids, how, reason)
    cli.show(rulings, [f"Recorded the secret in {each.where} as {how}." for each in rulings])


@command(secrets.command("rotated"))
async def rotated(
    cli: Invocation,
    ids: _Ids,
    note: Annotated[str, typer.Option(help="What replaced it, and when.")],
) -> None:
    """Record that a secret has been replaced, and opens nothing any more."""
    await _rule(cli, ids, "rotated", note)


@command(secrets.command("dismiss"))
async def dismiss(
    cli: Invocation, ids: _Ids, reason: Annotated[str, typer.Option(help="Why it is no secret.")]
) -> None:
    """Record that what was found is not a secret."""
    await _rule(cli, ids, "dismissed", reason)


@command(secrets.command("reopen"))
async def reopen(
    cli: Invocation, ids: _Ids, reason: Annotated[str, typer.Option(help="Why it still counts.")]
) -> None:
    """Take back a rotation or a dismissal."""
    await _rule(cli, ids, "reopened", reason)
