"""Commands for actions that have yet to reach their tracker."""

from typing import Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import Run, command
from gembawalk.core.writes import outbox, retry
from gembawalk.domain import wire
from gembawalk.domain.walk.walk import WriteState

app = typer.Typer()
actions = typer.Typer()
app.add_typer(actions, name="actions")

Number = Annotated[int, typer.Argument(metavar="N", help="From the list of actions.")]


@command(actions.callback(invoke_without_command=True))
async def listed(run: Run) -> None:
    """List the actions that are pending or have failed; retry or drop one."""
    await run.sync()
    found = await outbox.outstanding(run.session)
    rows = ((write.id, write.source, write.describe()) for write in found)
    run.show([*map(wire.write, found)], output.table(rows), "Every action has reached its tracker.")


@command(actions.command("retry"))
async def retry_action(run: Run, number: Number) -> None:
    """Apply an action to its item as that is now."""
    write = await retry.retry(run.session, number)
    await run.sync()
    write = await outbox.latest(run.session, write)
    run.show(wire.write(write), [write.describe()])
    run.code = output.ERROR if write.state is WriteState.FAILED else output.DONE


@command(actions.command("drop"))
async def drop(run: Run, number: Number) -> None:
    """Give up on an action. Its decision stays on record."""
    write = await retry.drop(run.session, number)
    run.show(wire.write(write), [write.describe()])
