"""Commands for a walk without the screen."""

from functools import partial
from typing import Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import ItemId, Run, command
from gembawalk.cli.confirm import Approve, Confirm, Consensus, Override, settle
from gembawalk.core.changes import decisions
from gembawalk.core.talk import conversation
from gembawalk.core.walk import walks
from gembawalk.domain import wire
from gembawalk.domain.base.dates import minute
from gembawalk.domain.base.errors import GembaError, UsageError, choice
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.actions import parse_action

app = typer.Typer()
walk = typer.Typer(help="Walk from the command line, and look at past walks.", no_args_is_help=True)
app.add_typer(walk, name="walk")


@command(walk.command("list"))
async def listed(run: Run) -> None:
    """List the walks."""
    found = await walks.listed(run.session)
    rows = (
        (w.id, minute(w.started_at), w.state, f"{len(w.settled)}/{len(w.entries)} decided", w.label)
        for w in found
    )
    run.show([wire.walk(w, whole=False) for w in found], output.table(rows), "No walk yet.")


@command(walk.command("start"))
async def start(run: Run) -> None:
    """Start a walk, or resume the open one."""
    await run.sync()
    await walks.begin(run.session)
    await walks.catch_up(run.session)
    await show(run)


@command(walk.command("show"))
async def show(
    run: Run, number: Annotated[int | None, typer.Argument(metavar="[WALK]")] = None
) -> None:
    """Show a walk's agenda and decisions; by default the latest."""
    found = await walks.get(run.session, number)
    settled = found.settled
    rows = (
        (e.id, str(settled[e.id].choice) if e.id in settled else "queued", e.title)
        for e in found.entries
    )
    lines = [
        f"Walk {found.id}, {found.state}, begun {minute(found.started_at)}",
        *output.table(rows),
        *(f"Action: {write.describe()}" for each in found.decisions for write in each.writes),
    ]
    said = await conversation.transcript(run.session, found.id)
    lines += [f"{turn.item} {turn.speaker}: {turn.text}" for turn in said]
    run.show(wire.walk(found) | {"transcript": [*map(wire.turn, said)]}, lines)


@command(walk.command("decide"))
async def decide(
    run: Run,
    name: ItemId,
    kind: Annotated[str, typer.Argument(help="ratify, modify, reject, defer or handoff.")],
    action: Annotated[
        list[str] | None, typer.Option(help='For modify, such as "priority 1". Repeat it.')
    ] = None,
    until: Annotated[
        str, typer.Option(help="For defer: fri, 2w or a date. A week if not given.")
    ] = "",
    to: Annotated[str, typer.Option(metavar="PERSONA", help="For handoff.")] = "",
    note: Annotated[str, typer.Option(help="Kept with the decision.")] = "",
    confirm: Confirm = None,
    approve: Approve = None,
    override: Override = None,
    consensus: Consensus = False,
) -> None:
    """Decide on an item. A walk is started if none is open."""
    from gembawalk.core.backlog import work
    from gembawalk.core.walk import briefs

    session = run.session
    verb = Verb(choice("decision", kind.replace("-", "").replace("_", ""), Verb))
    for flag, given, owner in (
        ("--action", action, Verb.MODIFY),
        ("--until", until, Verb.DEFER),
        ("--to", to, Verb.HANDOFF),
    ):
        if given and verb is not owner:
            raise UsageError(f"{flag} goes with {owner}, not {verb}")
        if not given and verb is owner and verb is not Verb.DEFER:
            raise UsageError(f"{verb} needs {flag}")
    await run.sync()
    brief = await briefs.brief(session, await work.find(session, name))
    chosen = brief.choose(
        verb,
        session.now(),
        actions=[parse_action(text, brief.case.item.id, session.now()) for text in action or ()],
        note=note,
        until=until,
        persona=to and session.roster.get(to).id,
    )
    attempt = partial(decisions.decide, session, chosen, seen=brief.version)
    await settle(run, attempt, confirm, approve, override, consensus)
    if verb is Verb.HANDOFF and run.code == output.DONE:
        await _hand_over(run, chosen)


async def _hand_over(run: Run, chosen: Choice) -> None:
    from gembawalk.cli.talk import turn_lines
    from gembawalk.core.talk import consults

    try:
        lines = [*turn_lines(run, await consults.hand_over(run.session, chosen))]
    except GembaError as error:
        lines = [f"It is handed off, but there is no answer: {error}."]
    for line in lines:
        output.say(line)


@command(walk.command("undo"))
async def undo(
    run: Run,
    name: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    confirm: Confirm = None,
    approve: Approve = None,
    override: Override = None,
    consensus: Consensus = False,
) -> None:
    """Take back the last decision, or the last on one item."""
    attempt = partial(decisions.undo, run.session, item=name)
    await settle(run, attempt, confirm, approve, override, consensus)


@command(walk.command("topic"))
async def topic(run: Run, title: str) -> None:
    """Put a topic of your own on the agenda."""
    name = await walks.add_topic(run.session, title)
    run.show({"id": name}, [name])


@command(walk.command("end"))
async def end(
    run: Run,
    label: Annotated[str, typer.Option(help="Names the summary.")] = "",
    rating: Annotated[
        int | None, typer.Option(metavar="N", help="Was it worth it, from 1 to 5?")
    ] = None,
) -> None:
    """End the open walk, and write its summary under docs/walks."""
    ended = await walks.end(run.session, label, rating)
    run.show(wire.walk(ended), [f"Wrote {ended.summary_path}"])
