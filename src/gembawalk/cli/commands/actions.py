"""Commands for actions that have yet to reach their tracker."""

from typing import Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import Invocation, command, group
from gembawalk.core.writes import outbox, retry
from gembawalk.domain.walk.walk import WriteState

app = typer.Typer()
actions = group(app, "actions")

Number = Annotated[int, typer.Argument(metavar="N", help="From the list of actions.")]


@command(actions.callback(invoke_without_command=True))
async def listed(cli: Invocation) -> None:
    """List the actions that are pending or have failed; retry or drop one."""
    await cli.sync()
    found = await outbox.outstanding(cli.session)
    rows = ((write.id, write.source, write.describe()) for write in found)
    cli.show_table(found, rows, "Every action has reached its tracker.")


@command(actions.command("retry"))
async def retry_action(cli: Invocation, number: Number) -> None:
    """Apply an action to its item as that is now."""
    write = await retry.retry(cli.session, number)
    await cli.sync()
    write = await outbox.latest(cli.session, write)
    cli.show(write, [write.describe()])
    cli.exit_code = output.ERROR if write.state is WriteState.FAILED else output.DONE


@command(actions.command("drop"))
async def drop(cli: Invocation, number: Number) -> None:
    """Give up on an action. Its decision stays on record."""
    write = await retry.drop(cli.session, number)
    cli.show(write, [write.describe()])
