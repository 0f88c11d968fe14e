"""Commands about personas' notes, the noise controls, and models."""

from typing import Annotated

import typer

from gembawalk.cli import formatting, output
from gembawalk.cli.command import Invocation, ItemId, command, group
from gembawalk.core.models import consent
from gembawalk.core.notes import noise
from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.notes.note import Filter

app = typer.Typer()
models = group(app, "models")

Who = Annotated[
    str, typer.Argument(metavar="ID", help="A persona, unless an option says otherwise.")
]
Category = Annotated[bool, typer.Option("--category", help="ID is a category, such as docs.")]
IsRule = Annotated[
    bool, typer.Option("--rule", help="ID is one rule or signal, such as todo_added.")
]
_NO_CREDENTIALS = "There are no credentials, so notes still come from rules"


@command(app.command("perspectives"))
async def perspectives(cli: Invocation, name: ItemId) -> None:
    """Ask "any perspectives?" about an item."""
    from gembawalk.core.notes import perspectives

    await cli.sync()
    roster = cli.session.roster
    found, shared = await perspectives.on_request(cli.session, name)
    lines = formatting.note_lines(found.notes, roster)
    cli.show(found.notes, lines, "No persona has anything to add.")
    if found.held_back:
        output.say(f"{found.held_back} more held back by the cap.")
    for note in shared:
        output.say(f"Said once for the agenda, by {roster.role(note.persona)}: {note.text}")
    if found.failure:
        output.say(f"No model note: {found.failure}.")


def _show_filter(cli: Invocation, current: Filter) -> None:
    muted = ", ".join(current.muted) or "none"
    hidden = ", ".join(current.hidden_categories) or "none"
    quiet = "".join(f" {name} speaks only when asked." for name in current.on_demand)
    lines = [f"Muted: {muted}. Hidden categories: {hidden}. Cap: {current.cap}.{quiet}"]
    if current.muted_rules:
        lines.append(f"Muted rules: {', '.join(current.muted_rules)}.")
    if current.quiet_rules:
        lines.append(f"Rules gone quiet, as mostly noise: {', '.join(current.quiet_rules)}.")
    cli.show(current, lines)


async def _switch(cli: Invocation, name: str, category: bool, rule: bool, on: bool) -> None:
    if category and rule:
        raise UsageError("give --category or --rule, not both")
    change = noise.hide if category else noise.mute_rule if rule else noise.mute
    _show_filter(cli, await change(cli.session, name, on))


@command(app.command("mute"))
async def mute(
    cli: Invocation, name: Who, category: Category = False, rule: IsRule = False
) -> None:
    """Stop a persona's notes, or one rule's. Every gate still holds."""
    await _switch(cli, name, category, rule, True)


@command(app.command("unmute"))
async def unmute(
    cli: Invocation, name: Who, category: Category = False, rule: IsRule = False
) -> None:
    """Let a persona or a rule speak again."""
    await _switch(cli, name, category, rule, False)


@command(app.command("cap"))
async def cap(
    cli: Invocation, most: Annotated[int | None, typer.Argument(metavar="[N]")] = None
) -> None:
    """Set how many personas may speak on one item."""
    session = cli.session
    _show_filter(cli, await (noise.current(session) if most is None else noise.cap(session, most)))


async def _models(cli: Invocation, switch: bool | None) -> None:
    session = cli.session
    status = await (consent.status(session) if switch is None else consent.switch(session, switch))
    on = f"Models are on. {status.endpoint} is sent {consent.SENT}."
    lines = [on if status.on else "Models are off."]
    if status.on and not status.credentials:
        lines.append(f"{_NO_CREDENTIALS}: {consent.how_to_sign_in(session)}.")
    cli.show(status, lines)


@command(models.callback(invoke_without_command=True))
async def models_status(cli: Invocation) -> None:
    """Show whether models are on for this workspace, or switch them."""
    await _models(cli, None)


@command(models.command("on"))
async def models_on(cli: Invocation) -> None:
    """Let personas send this workspace's tickets and diffs to the model."""
    await _models(cli, True)


@command(models.command("off"))
async def models_off(cli: Invocation) -> None:
    """Use rules alone."""
    await _models(cli, False)
