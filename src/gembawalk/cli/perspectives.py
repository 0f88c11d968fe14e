"""Commands about personas' notes, the noise controls, and models."""

from typing import Annotated

import typer

from gembawalk.cli import output, shapes
from gembawalk.cli.command import ItemId, Run, command
from gembawalk.core.notes import noise
from gembawalk.domain import wire
from gembawalk.domain.notes.note import Filter

app = typer.Typer()
models = typer.Typer()
app.add_typer(models, name="models")

Who = Annotated[str, typer.Argument(metavar="ID", help="A persona, or with --category a category.")]
Category = Annotated[bool, typer.Option("--category", help="ID is a category, such as docs.")]


@command(app.command("perspectives"))
async def perspectives(run: Run, name: ItemId) -> None:
    """Ask "any perspectives?" about an item."""
    from gembawalk.core.notes import perspectives

    await run.sync()
    roster = run.session.roster
    heard, shared = await perspectives.on_request(run.session, name)
    lines = shapes.note_lines(heard.notes, roster)
    run.show([*map(wire.plain, heard.notes)], lines, "No persona has anything to add.")
    if heard.held_back:
        output.say(f"{heard.held_back} more held back by the cap.")
    for note in shared:
        output.say(f"Said once for the agenda, by {roster.role(note.persona)}: {note.text}")
    if heard.failure:
        output.say(f"No model note: {heard.failure}.")


def _show_filter(run: Run, current: Filter) -> None:
    muted, hidden = (
        ", ".join(each) or "none" for each in (current.muted, current.hidden_categories)
    )
    run.show(
        wire.plain(current),
        [
            f"Muted: {muted}. Hidden categories: {hidden}. Cap: {current.cap}."
            + "".join(f" {name} speaks only when asked." for name in current.on_demand)
        ],
    )


@command(app.command("mute"))
async def mute(run: Run, name: Who, category: Category = False) -> None:
    """Stop a persona's notes. Its gate still holds."""
    _show_filter(run, await (noise.hide if category else noise.mute)(run.session, name, True))


@command(app.command("unmute"))
async def unmute(run: Run, name: Who, category: Category = False) -> None:
    """Let a persona speak again."""
    _show_filter(run, await (noise.hide if category else noise.mute)(run.session, name, False))


@command(app.command("cap"))
async def cap(run: Run, most: Annotated[int | None, typer.Argument(metavar="[N]")] = None) -> None:
    """Set how many personas may speak on one item."""
    session = run.session
    _show_filter(run, await (noise.current(session) if most is None else noise.cap(session, most)))


async def _models(run: Run, switch: bool | None) -> None:
    from gembawalk.core.models import consent

    session = run.session
    status = await (consent.status(session) if switch is None else consent.switch(session, switch))
    lines = [
        f"Models are on. {status.endpoint} is sent {consent.SENT}."
        if status.on
        else "Models are off."
    ]
    if status.on and not status.credentials:
        lines.append(
            "There are no credentials, so notes still come from rules. Set ANTHROPIC_API_KEY."
        )
    run.show(wire.plain(status), lines)


@command(models.callback(invoke_without_command=True))
async def models_status(run: Run) -> None:
    """Show whether models are on for this workspace, or switch them."""
    await _models(run, None)


@command(models.command("on"))
async def models_on(run: Run) -> None:
    """Let personas send this workspace's tickets and diffs to the model."""
    await _models(run, True)


@command(models.command("off"))
async def models_off(run: Run) -> None:
    """Use rules alone."""
    await _models(run, False)
