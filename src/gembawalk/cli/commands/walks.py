"""Commands for a walk without the screen."""

from functools import partial
from typing import Annotated

import typer

from gembawalk.cli import formatting, output
from gembawalk.cli.command import GATED, Invocation, ItemId, command, group
from gembawalk.cli.confirm import settle
from gembawalk.core.backlog import work
from gembawalk.core.changes import decisions
from gembawalk.core.talk import consults, conversation
from gembawalk.core.walk import briefs, walks
from gembawalk.domain import wire
from gembawalk.domain.base.dates import minute
from gembawalk.domain.base.errors import UsageError, choice
from gembawalk.domain.base.text import capital
from gembawalk.domain.walk.walk import Verb
from gembawalk.domain.work.actions import parse_action

app = typer.Typer()
walk = group(app, "walk", "Walk from the command line, and look at past walks.")


@command(walk.command("list"))
async def listed(cli: Invocation) -> None:
    """List the walks."""
    found = await walks.listed(cli.session)
    rows = (
        (w.id, minute(w.started_at), w.state, f"{len(w.settled)}/{w.size} decided", w.label)
        for w in found
    )
    cli.show_table(found, rows, "No walk yet.")


@command(walk.command("start"))
async def start(cli: Invocation) -> None:
    """Start a walk, or resume the open one."""
    await cli.sync()
    await walks.start(cli.session)
    await show(cli)


@command(walk.command("refill"))
async def refill(cli: Invocation) -> None:
    """Add the next items of the backlog to the walk."""
    await cli.sync()
    added = await walks.refill(cli.session)
    rows = ((entry.id, entry.reason, entry.title) for entry in added)
    cli.show_table(added, rows, "Nothing is left to add.")


@command(walk.command("show"))
async def show(
    cli: Invocation, number: Annotated[int | None, typer.Argument(metavar="[WALK]")] = None
) -> None:
    """Show a walk's agenda and decisions; by default the latest."""
    found = await walks.get(cli.session, number)
    settled = found.settled
    rows = (
        (e.id, str(settled[e.id].choice) if e.id in settled else "queued", e.title)
        for e in found.entries
    )
    turns = await conversation.transcript(cli.session, found.id)
    lines = [f"Walk {found.id}, {found.state}, begun {minute(found.started_at)}"]
    lines += output.table(rows)
    lines += [f"Action: {write.describe()}" for each in found.decisions for write in each.writes]
    lines += [f"{turn.item} {turn.speaker}: {turn.text}" for turn in turns]
    cli.show(wire.WalkDetail(found, turns), lines)


@command(walk.command("decide"), GATED)
async def decide(
    cli: Invocation,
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
) -> None:
    """Decide on an item. A walk is started if none is open."""
    session = cli.session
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
    await cli.sync()
    brief = await briefs.brief(session, await work.find(session, name))
    now, persona = session.now(), to and session.roster.get(to).id
    actions = [parse_action(text, brief.case.item.id, now) for text in action or ()]
    chosen = brief.choose(verb, now, actions=actions, note=note, until=until, persona=persona)
    outcome = await settle(cli, partial(decisions.decide, session, chosen, seen=brief.version))
    if cli.exit_code == output.DONE:
        follow_up = await consults.follow_up(session, chosen, outcome)
        if follow_up.reply:
            output.say("\n".join(formatting.turn_lines(follow_up.reply, session.roster)))
        elif follow_up.failure:
            output.say(f"{capital(follow_up.failure)}.")


@command(walk.command("undo"), GATED)
async def undo(
    cli: Invocation, name: Annotated[str | None, typer.Argument(metavar="[ID]")] = None
) -> None:
    """Take back the last decision, or the last on one item."""
    await settle(cli, partial(decisions.undo, cli.session, item=name))


@command(walk.command("topic"))
async def topic(cli: Invocation, title: str) -> None:
    """Put a topic of your own on the agenda."""
    name = await walks.add_topic(cli.session, title)
    cli.show({"id": name}, [name])


@command(walk.command("end"))
async def end(
    cli: Invocation,
    label: Annotated[str, typer.Option(help="Names the summary.")] = "",
    rating: Annotated[
        int | None, typer.Option(metavar="N", help="Was it worth it, from 1 to 5?")
    ] = None,
) -> None:
    """End the open walk, and write its summary under docs/walks."""
    ended = await walks.end(cli.session, label, rating)
    data = wire.as_dict(wire.WalkDetail(ended, []), without="transcript")
    cli.show(data, [f"Wrote {ended.summary_path}"])
