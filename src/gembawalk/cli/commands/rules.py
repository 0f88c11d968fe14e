"""Commands about one rule."""

from typing import Annotated

import typer
from msgspec import to_builtins

from gembawalk.cli import output
from gembawalk.cli.command import Invocation, command, group
from gembawalk.domain.base.text import count, shorten

app = typer.Typer()
rule = group(app, "rule", "Try a rule before relying on it.")


@command(rule.command("try"))
async def try_rule(
    cli: Invocation,
    name: Annotated[str, typer.Argument(metavar="ID", help="A rule's id, or a signal's.")],
    last: Annotated[
        int, typer.Option(min=1, max=10_000, metavar="N", help="How many items to look at.")
    ] = 100,
) -> None:
    """Show where a rule would have fired on recent finished work."""
    from gembawalk.core.finished import rule_trial

    await cli.sync()
    trial, lines = await rule_trial.run(cli.session, name, last), []
    for each in trial.fired:
        lines += [f"{each.item}  {shorten(each.title, 80)}", f"    {each.where}: {each.evidence}"]
    looked_at = count(trial.looked_at, "item")
    cli.show(
        to_builtins(trial),
        [*lines, f"{trial.rule} fires on {len(trial.fired):,} of the last {looked_at}."],
    )
    for item, reason in trial.incomplete.items():
        output.say(f"note: {item} was not checked in full: {reason}")
