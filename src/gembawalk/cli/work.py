"""Commands about work: the items, the agenda and the escalations."""

from functools import partial
from typing import Annotated

import typer

from gembawalk.cli import output, shapes
from gembawalk.cli.command import ItemId, Run, command
from gembawalk.cli.confirm import Approve, Confirm, Consensus, Override, settle
from gembawalk.domain import wire

app = typer.Typer()
item = typer.Typer(help="Add, show, start or close an item.", no_args_is_help=True)
app.add_typer(item, name="item")


@command(app.command("items"))
async def items(
    run: Run, everything: Annotated[bool, typer.Option("--all", help="Closed work too.")] = False
) -> None:
    """List the live work in the trackers."""
    from gembawalk.core.backlog import sources, work

    await run.sync()
    found = await work.listed(run.session, closed_too=everything)
    rows = ((i.id, f"P{i.priority}", i.status, i.type, i.title) for i in (w.item for w in found))
    failed = await sources.unreadable(run.session, git=False)
    lines = () if run.as_json else output.table(rows)
    run.show([wire.work(each) for each in found], lines, "" if failed else "No live work.")
    run.code = output.ERROR if failed else output.DONE


@command(app.command("agenda"))
async def agenda(
    run: Run,
    everything: Annotated[bool, typer.Option("--all", help="Everything with a reason.")] = False,
) -> None:
    """Show what needs a decision, most urgent first."""
    from gembawalk.core.backlog import sources
    from gembawalk.core.walk import agenda

    await run.sync()
    built = await agenda.build(run.session, everything=everything)
    failed = await sources.unreadable(run.session, git=False)
    lines = output.table((entry.id, entry.reason, entry.title) for entry in built.entries)
    run.show(
        [*map(wire.entry, built.entries)], lines, "" if failed else "Nothing needs a decision."
    )
    if built.more:
        output.say(f"{built.more:,} more with: gembawalk agenda --all")
    run.code = output.ERROR if failed else output.DONE


@command(item.command("add"))
async def add(
    run: Run,
    title: str,
    kind: Annotated[str, typer.Option("--type", help="Such as task, bug or epic.")] = "task",
    priority: Annotated[str, typer.Option(metavar="N", help="0 (most urgent) to 4.")] = "2",
    label: Annotated[list[str] | None, typer.Option(help="Repeat it for more.")] = None,
    parent: Annotated[str | None, typer.Option(metavar="ID")] = None,
    description: str = "",
    tracker: Annotated[str | None, typer.Option(help="builtin, beads or github.")] = None,
) -> None:
    """File an item."""
    from gembawalk.core.changes import items

    name, notes = await items.add(
        run.session,
        title,
        kind=kind,
        priority=priority,
        labels=label or (),
        parent=parent,
        description=description,
        into=tracker,
    )
    run.show({"id": name, "notes": [*map(wire.plain, notes)]}, [name])
    for line in () if run.as_json else shapes.note_lines(notes, run.session.roster):
        output.say(line)


@command(item.command("show"))
async def show(run: Run, name: ItemId) -> None:
    """Show an item with its commits, and the Project Manager's proposal."""
    from gembawalk.core.backlog import work
    from gembawalk.core.walk import briefs

    await run.sync()
    found = await work.find(run.session, name)
    brief = await briefs.brief(run.session, found)
    it, commits, framing = found.item, brief.case.evidence.commits, brief.framing
    lines = [
        *output.table([(it.id, f"P{it.priority}", it.status, it.type, it.title)]),
        *(["", it.description] if it.description else []),
        "",
        *(f"{comment.author}: {comment.text}" for comment in it.comments),
        *([f"{c.sha[:7]} {c.subject}" for c in commits] or ["No evidence: no commit names it."]),
        *([f"Since you last saw it: {', '.join(brief.changes)}"] if brief.changes else []),
        *(f"{turn.speaker}: {turn.text}" for turn in brief.turns),
        f"Project Manager ({framing.origin}): {framing.text}",
        f"Proposed: {framing.proposal(it.id)}",
    ]
    run.show(wire.brief(found, brief), lines)


@command(item.command("start"))
async def start(
    run: Run,
    name: ItemId,
    confirm: Confirm = None,
    approve: Approve = None,
    override: Override = None,
    consensus: Consensus = False,
) -> None:
    """Start an item, if the gates let it."""
    from gembawalk.core.changes import transitions

    attempt = partial(transitions.start_item, run.session, name)
    await settle(run, attempt, confirm, approve, override, consensus)


@command(item.command("close"))
async def close(
    run: Run,
    name: ItemId,
    reason: Annotated[str, typer.Option(help="Kept with the item.")] = "",
    confirm: Confirm = None,
    approve: Approve = None,
    override: Override = None,
    consensus: Consensus = False,
) -> None:
    """Close an item, if the gates let it."""
    from gembawalk.core.changes import transitions

    attempt = partial(transitions.close_item, run.session, name, reason=reason)
    await settle(run, attempt, confirm, approve, override, consensus)


@command(item.command("not-auth"))
async def not_auth(
    run: Run, name: ItemId, reason: Annotated[str, typer.Option(help="Your justification.")]
) -> None:
    """Say that an item is not auth work. Removing its label is not enough."""
    from gembawalk.core.changes import items

    name = await items.not_auth(run.session, name, reason)
    run.show({"id": name, "auth": False}, [f"{name} no longer counts as auth work."])


@command(app.command("escalate"))
async def escalate(
    run: Run,
    text: str,
    about: Annotated[str | None, typer.Option("--item", metavar="ID")] = None,
    urgency: Annotated[str, typer.Option(help="low, normal, high or blocking.")] = "normal",
    option: Annotated[list[str] | None, typer.Option(help="An answer to offer. Repeat it.")] = None,
) -> None:
    """Put a question on the next agenda."""
    from gembawalk.core.backlog import inbox

    if about is not None:
        from gembawalk.core.backlog import work

        await run.sync()
        about = (await work.find(run.session, about)).item.id
    raised = await inbox.escalate(run.session, text, about, urgency, option or ())
    run.show({"id": raised.id}, [raised.id])


@command(app.command("escalations"))
async def escalations(
    run: Run, everything: Annotated[bool, typer.Option("--all", help="Resolved ones too.")] = False
) -> None:
    """List the questions, violations and bypasses that wait for you."""
    from gembawalk.core.backlog import inbox

    await run.sync()
    found = await inbox.listed(run.session, resolved_too=everything)
    rows = (
        (
            each.id,
            each.label,
            each.state,
            each.item or "-",
            " ".join(each.with_options.splitlines()) + (each.answer and f" [{each.answer}]"),
        )
        for each in found
    )
    run.show([*map(wire.escalation, found)], output.table(rows), "Nothing waits for you.")


@command(app.command("answer"))
async def answer(run: Run, escalation: str, text: str) -> None:
    """Answer an escalation, or acknowledge a bypass."""
    from gembawalk.core.backlog import inbox
    from gembawalk.domain.base.errors import required

    await inbox.answer(run.session, escalation, required(text, "the answer"))
    run.show({"id": escalation, "state": "resolved"}, [f"{escalation} is resolved."])


@command(app.command("withdraw"))
async def withdraw(run: Run, violation: str) -> None:
    """Give up on the transition that a violation holds. Its gate stays as it is."""
    from gembawalk.core.gates import violations

    transition = await violations.withdraw(run.session, violation)
    run.show({"id": violation, "state": "resolved"}, [f"Withdrawn: {transition}."])
